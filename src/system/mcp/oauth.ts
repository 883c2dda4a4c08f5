// A refused token is renewed quietly. Only the user starts a sign-in, so no call of the model's opens a browser.
import { randomUUID } from "node:crypto";
import {
  auth,
  type AuthorizationServerMetadata,
  type AuthProvider,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  extractWWWAuthenticateParams,
  type FetchLike,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/client";
import type { Visit } from "../../api/mcp.ts";
import { listenForRedirect } from "./callback.ts";
import { fetchFor } from "./fetch.ts";
import { type AddressPlan, SignInNeeded, type Wiring } from "./plan.ts";
import { type SignIn, SignInFile } from "./sign-ins.ts";

const REFRESH_MS = 30_000;
const FORGOTTEN = {
  client: ["client"],
  tokens: ["tokens"],
  discovery: ["discovery"],
  verifier: [],
  all: ["client", "tokens", "discovery"],
} as const;

/** Keeps all that it learns in `draft`, so that an attempt which fails loses nothing. */
function providerOver(
  draft: SignIn,
  { oauth }: AddressPlan,
  redirectUrl: string,
  state: string,
  onPage: (url: URL) => void,
): OAuthClientProvider {
  const { clientId, clientSecret, clientName = "Cairn" } = oauth;
  let verifier = "";
  return {
    redirectUrl,
    sdkLogger: {},
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: {
      client_name: clientName,
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: clientSecret ? undefined : "none",
    },
    state: () => state,
    clientInformation: () => (clientId ? { client_id: clientId, client_secret: clientSecret } : draft.client),
    saveClientInformation: (client) => void (draft.client = clientId ? undefined : client),
    tokens: () => draft.tokens,
    saveTokens: (tokens) => void (draft.tokens = tokens),
    discoveryState: () => draft.discovery,
    saveDiscoveryState: (discovery) => void (draft.discovery = discovery),
    codeVerifier: () => verifier,
    saveCodeVerifier: (given) => void (verifier = given),
    redirectToAuthorization: onPage,
    invalidateCredentials: (what) => FORGOTTEN[what].forEach((key) => delete draft[key]),
  };
}

export function withChallenge(signIn: SignIn, challenge: { scope?: string; resourceMetadataUrl?: URL }): SignIn {
  return {
    ...signIn,
    scope: computeScopeUnion(signIn.scope, challenge.scope),
    resourceMetadataUrl: challenge.resourceMetadataUrl?.href ?? signIn.resourceMetadataUrl,
  };
}

export function storedTokens(wiring: Wiring, plan: AddressPlan): AuthProvider {
  const file = new SignInFile(wiring, plan.url);
  const fetchFn = fetchFor(wiring, () => AbortSignal.timeout(REFRESH_MS));
  let sent: string | undefined;

  async function renewed(stored: SignIn): Promise<SignIn> {
    if (!stored.tokens?.refresh_token || stored.tokens.access_token !== sent) return stored;
    const draft = { ...stored };
    const provider = providerOver(draft, plan, "http://127.0.0.1/callback", "", () => {});
    return (await auth(provider, { serverUrl: plan.url, fetchFn })) === "AUTHORIZED" ? draft : stored;
  }
  return {
    token: async () => (sent = file.read().tokens?.access_token),
    async onUnauthorized({ response }) {
      const refused = sent;
      await file.update((stored) => renewed(withChallenge(stored, extractWWWAuthenticateParams(response))));
      const token = file.read().tokens?.access_token;
      if (!token || token === refused) throw new SignInNeeded();
    },
  };
}

function assertSafe(url: URL, what: string): void {
  const isLocal = url.protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  if (url.protocol !== "https:" && !isLocal) throw new Error(`${what} must be an https address, or on this machine`);
}

async function discoveryAt(address: string, fetchFn: FetchLike): Promise<OAuthDiscoveryState> {
  assertSafe(new URL(address), "oauth.authServerMetadataUrl");
  const response = await fetchFn(address);
  if (!response.ok) throw new Error(`oauth.authServerMetadataUrl answered with status ${response.status}`);
  const metadata = (await response.json()) as AuthorizationServerMetadata;
  return { authorizationServerUrl: metadata.issuer, authorizationServerMetadata: metadata };
}

/** A server of the 2025-03-26 revision signs users in by itself, and may name a path of its own as the issuer. */
async function ownDiscovery(mismatch: unknown, serverUrl: string, fetchFn: FetchLike): Promise<OAuthDiscoveryState> {
  const { origin } = new URL(serverUrl);
  if (!(mismatch instanceof IssuerMismatchError) || URL.parse(mismatch.expected ?? "")?.href !== `${origin}/`)
    throw mismatch;
  const metadata = await discoverAuthorizationServerMetadata(origin, { fetchFn, skipIssuerValidation: true });
  if (URL.parse(metadata?.issuer ?? "")?.origin !== origin) throw mismatch;
  return { authorizationServerUrl: origin, authorizationServerMetadata: metadata };
}

export async function signIn(wiring: Wiring, plan: AddressPlan, visit: Visit, signal: AbortSignal): Promise<void> {
  const { oauth, url: serverUrl } = plan;
  const [file, fetchFn, state] = [new SignInFile(wiring, serverUrl), fetchFor(wiring, () => signal), randomUUID()];
  const { scope, resourceMetadataUrl, tokens } = file.read();
  const draft: SignIn = { scope, resourceMetadataUrl };
  if (oauth.authServerMetadataUrl) draft.discovery = await discoveryAt(oauth.authServerMetadataUrl, fetchFn);
  const options = {
    serverUrl,
    fetchFn,
    scope: computeScopeUnion(oauth.scope, tokens?.scope, scope),
    resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
  };

  const redirect = await listenForRedirect(oauth, state);
  try {
    let page!: URL;
    const provider = providerOver(draft, plan, redirect.url, state, (url) => (page = url));
    await auth(provider, options).catch(async (error: unknown) => {
      draft.discovery = await ownDiscovery(error, serverUrl, fetchFn);
      await auth(provider, options);
    });
    // The server chose this address, and the system would open any scheme.
    assertSafe(page, "its sign-in page");
    const answer = await redirect.answer((over) => visit(page.href, over), signal);
    const authorizationCode = answer.get("code");
    if (!authorizationCode)
      throw new Error(`it was refused (${answer.get("error_description") ?? answer.get("error")})`);
    await auth(provider, { ...options, authorizationCode, iss: answer.get("iss") ?? undefined });
    await file.update(() => draft);
  } finally {
    redirect.close();
  }
}
