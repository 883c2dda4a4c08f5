// One connection on the official client, from its handshake to its end.
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  Client,
  type ElicitRequestFormParams,
  type ElicitResult,
  InsufficientScopeError,
  isJSONRPCRequest,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { clipped } from "../../api/clipped.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { fetchFor } from "./fetch.ts";
import { storedTokens, withChallenge } from "./oauth.ts";
import { type AddressPlan, type ProgramPlan, SignInNeeded, type Wiring } from "./plan.ts";
import { ProgramTransport } from "./program.ts";
import { SignInFile } from "./sign-ins.ts";
import { tidy } from "./tidy.ts";

const STATELESS = "2026-07-28";
/** Of the error that stands in for an answer that can no longer come. */
const LOST = -32_901;
const MOST_PAGES = 1000;
const NEVER_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

export interface Listener {
  toolsChanged(): void;
  asked(form: ElicitRequestFormParams, signal: AbortSignal): Promise<ElicitResult>;
}

/** `refused`: the server answered, or did not act. `expired`: it did not act, and wants a new handshake. `lost`: it may have acted. */
export interface Failure {
  kind: "signed-out" | "refused" | "expired" | "lost";
  reason: string;
}

const usesOAuth = ({ headers }: AddressPlan): boolean =>
  !Object.keys(headers).some((name) => /^authorization$/i.test(name));

class AddressTransport extends StreamableHTTPClientTransport {
  constructor(wiring: Wiring, plan: AddressPlan) {
    const authProvider = usesOAuth(plan) ? storedTokens(wiring, plan) : undefined;
    super(new URL(plan.url), { authProvider, requestInit: { headers: plan.headers }, fetch: fetchFor(wiring) });
  }

  /** Without this, a request whose stream broke would wait out its whole time. One that has its answer ignores a second. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    const onRequestStreamEnd = (): void => {
      options?.onRequestStreamEnd?.();
      if (isJSONRPCRequest(message))
        this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: { code: LOST, message: "the connection was lost" } });
    };
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

export class Connection {
  readonly client: Client;
  private readonly transport: ProgramTransport | AddressTransport;
  private readonly wiring: Wiring;
  private readonly plan: ProgramPlan | AddressPlan;

  constructor(wiring: Wiring, plan: ProgramPlan | AddressPlan, listener: Listener, isStateless: boolean) {
    const { project, version, interactive } = wiring;
    this.wiring = wiring;
    this.plan = plan;
    this.transport = "url" in plan ? new AddressTransport(wiring, plan) : new ProgramTransport(plan);
    // The client calls a handler that it finds here before its own.
    this.transport.onmessage = tidy;
    this.client = new Client(
      { name: "cairn", version },
      {
        capabilities: { roots: {}, ...(interactive && { elicitation: { form: { applyDefaults: true } } }) },
        // Older servers break on any request before `initialize`, so the newer way is only tried after that is refused.
        versionNegotiation: { mode: isStateless ? { pin: STATELESS } : "legacy" },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => listener.toolsChanged() } },
        listMaxPages: MOST_PAGES,
        // By default it logs to stdout, which carries Cairn's events.
        logger: {},
      },
    );
    const roots = [{ uri: pathToFileURL(project).href, name: basename(project) }];
    this.client.setRequestHandler("roots/list", () => ({ roots }));
    if (interactive)
      this.client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) =>
        listener.asked(params as ElicitRequestFormParams, mcpReq.signal),
      );
  }

  get ending(): string {
    return (this.transport instanceof ProgramTransport && this.transport.ending) || "the connection was lost";
  }

  open(timeout: number): Promise<void> {
    return this.client.connect(this.transport, { timeout });
  }

  async close(): Promise<void> {
    if (this.transport instanceof AddressTransport)
      await Promise.race([this.transport.terminateSession().catch(() => {}), sleep(1000, undefined, { ref: false })]);
    await this.transport.close();
  }

  async failureOf(error: unknown): Promise<Failure> {
    const { plan, transport } = this;
    const hasOAuth = "url" in plan && usesOAuth(plan);
    const reason = clipped(messageOf(error), 1000);
    if (hasOAuth && error instanceof InsufficientScopeError) {
      const challenge = { scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl };
      await new SignInFile(this.wiring, plan.url).update((stored) => withChallenge(stored, challenge));
      return { kind: "signed-out", reason };
    }
    if (error instanceof SignInNeeded) return { kind: "signed-out", reason };
    if (error instanceof ProtocolError) return { kind: error.code === LOST ? "lost" : "refused", reason };
    if (error instanceof SdkHttpError) {
      const { status } = error;
      const isExpired = [400, 404].includes(status) && transport instanceof AddressTransport && transport.sessionId;
      const kind =
        hasOAuth && status === 401 ? "signed-out" : isExpired ? "expired" : status < 500 ? "refused" : "lost";
      return {
        kind,
        reason: `it answered with status ${status}: ${clipped(reason.replace(/^Error POSTing to endpoint: /, ""), 300)}`,
      };
    }
    if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed)
      return { kind: "lost", reason: this.ending };
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return { kind: "lost", reason: "it did not answer in time" };
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    if (NEVER_SENT.test(cause.code ?? "")) return { kind: "refused", reason: `it can't be reached (${cause.code})` };
    return { kind: "lost", reason: clipped(messageOf(cause), 1000) };
  }
}
