// Tokens, in one file for each server's name and address.
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { alone } from "../lock.ts";
import { writePrivately } from "../private-file.ts";
import type { Wiring } from "./plan.ts";

const VERSION = 1;

export interface SignIn {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  /** What the server has asked for in its refusals. */
  scope?: string;
  resourceMetadataUrl?: string;
}

export class SignInFile {
  private readonly path: string;
  private readonly wiring: Wiring;

  constructor(wiring: Wiring, url: string) {
    const digest = createHash("sha256").update(`${wiring.name}\n${url}`).digest("hex");
    this.path = join(wiring.home, "mcp-sign-ins", `${digest.slice(0, 24)}.json`);
    this.wiring = wiring;
  }

  /** Read each time, since another process may have signed in. A file that can't be used only costs a new sign-in. */
  read(): SignIn {
    try {
      const { version, ...signIn } = JSON.parse(readFileSync(this.path, "utf8")) as SignIn & { version: unknown };
      const { tokens, client } = signIn;
      for (const secret of [tokens?.access_token, tokens?.refresh_token, client?.client_secret])
        this.wiring.noteKey(secret);
      return version === VERSION ? signIn : {};
    } catch {
      return {};
    }
  }

  /** One at a time, because a refresh token is often good for one use. */
  update(change: (signIn: SignIn) => SignIn | Promise<SignIn>): Promise<void> {
    return alone(this.path, async () =>
      writePrivately(this.path, JSON.stringify({ version: VERSION, ...(await change(this.read())) })),
    );
  }

  remove(): Promise<void> {
    return alone(this.path, () => rmSync(this.path, { force: true }));
  }
}
