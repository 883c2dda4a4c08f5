// A server's connection over time: made when first needed, shared by the sessions of a process, made again when lost.
import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import type { Caller, LinkState, McpHost, McpLink, McpOffer, Visit } from "../../api/mcp.ts";
import { OutcomeUnknown } from "../../api/tool.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { Connection, Failure, Listener } from "./connection.ts";
import { type AddressPlan, SignInNeeded, type Wiring } from "./plan.ts";
import { watchForChange } from "./stamps.ts";

const DEFAULT_SECONDS = 60;
/** Not every server says when its tools change. */
const OFFER_LIFE_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Waiting {
  caller: Caller;
  timer: NodeJS.Timeout;
  isAsking: boolean;
}

class Link implements McpLink {
  state: LinkState = { kind: "idle" };
  readonly holders = new Set<() => void>();
  private readonly wiring: Wiring;
  private readonly timeoutMs: number;
  private readonly waiting = new Set<Waiting>();
  /** It is here from before its handshake, so that a start can be cut short. */
  private current: Connection | undefined;
  /** Grows at each close, so that a start which was overtaken leaves no trace. */
  private closings = 0;
  private opening: Promise<Connection> | undefined;
  private offered: { offer: Promise<McpOffer>; at: number } | undefined;
  /** A server runs outside the sandbox, and the model can make it start, so the model must not have written it. */
  private changedScript: () => string | undefined;

  constructor(wiring: Wiring) {
    this.wiring = wiring;
    this.changedScript = watchForChange(wiring.scripts());
    this.timeoutMs = (wiring.config.timeout ?? DEFAULT_SECONDS) * 1000;
  }

  offer(): Promise<McpOffer> {
    if (this.offered && Date.now() - this.offered.at < OFFER_LIFE_MS) return this.offered.offer;
    const offer = this.attempt(async (client) => {
      const { tools } = await client.listTools(undefined, { timeout: this.timeoutMs, cacheMode: "bypass" });
      const { resources, prompts } = client.getServerCapabilities() ?? {};
      return { tools, hasResources: !!resources, hasPrompts: !!prompts, instructions: client.getInstructions() };
    }, "list");
    this.offered = { offer, at: Date.now() };
    offer.then(
      (ready) => this.current && this.become({ kind: "ready", offer: ready }),
      () => (this.offered = undefined),
    );
    return offer;
  }

  request<Result>(caller: Caller, send: (client: Client, options: RequestOptions) => Promise<Result>): Promise<Result> {
    return this.attempt(async (client) => {
      caller.signal.throwIfAborted();
      // The library's own timer would run on while the user answers a question.
      const stop = new AbortController();
      const abort = (): void => stop.abort();
      const waiting: Waiting = {
        caller,
        isAsking: false,
        timer: setTimeout(() => waiting.isAsking || abort(), this.timeoutMs),
      };
      const onprogress: RequestOptions["onprogress"] = ({ progress, total, message = "" }) => {
        waiting.timer.refresh();
        caller.onProgress?.(`${progress}${total ? `/${total}` : ""} ${message}`.trim());
      };
      this.waiting.add(waiting);
      caller.signal.addEventListener("abort", abort);
      try {
        return await send(client, { signal: stop.signal, timeout: LONGEST_TIMER_MS, onprogress });
      } catch (error) {
        if (!stop.signal.aborted) throw error;
        const why = caller.signal.aborted ? "the run was stopped" : `it was silent for ${this.timeoutMs / 1000} s`;
        throw this.unknown(`${why}, and it was told to cancel`);
      } finally {
        clearTimeout(waiting.timer);
        this.waiting.delete(waiting);
        caller.signal.removeEventListener("abort", abort);
      }
    }, "call");
  }

  async restart(): Promise<McpOffer> {
    this.changedScript = watchForChange(this.wiring.scripts());
    await this.close();
    return this.offer();
  }

  async signIn(visit: Visit, signal: AbortSignal): Promise<void> {
    const plan = await this.addressPlan();
    // Its refusal says where to sign in, and for what.
    await this.offer().catch(() => {});
    await (await import("./oauth.ts")).signIn(this.wiring, plan, visit, signal).catch((error: unknown) => {
      throw new Error(`The sign-in to ${this.wiring.name} failed: ${messageOf(error).replace(/\.$/, "")}.`);
    });
    await this.restart();
  }

  async signOut(): Promise<void> {
    const { url } = await this.addressPlan();
    await this.close();
    await new (await import("./sign-ins.ts")).SignInFile(this.wiring, url).remove();
  }

  async close(next: LinkState = { kind: "idle" }): Promise<void> {
    const { current } = this;
    this.closings++;
    this.current = this.opening = this.offered = undefined;
    this.become(next);
    await current?.close();
  }

  private become(state: LinkState): void {
    this.state = state;
    for (const onChange of this.holders) onChange();
  }

  private async addressPlan(): Promise<AddressPlan> {
    if (!this.wiring.config.url) throw new Error(`${this.wiring.name} is a program, so it has no sign-in.`);
    return (await this.wiring.plan()) as AddressPlan;
  }

  private unknown(reason: string): Error {
    return new OutcomeUnknown(
      `The outcome is unknown: ${this.wiring.name} may have carried out this call. Check before repeating it. It gave no answer because ${reason}`,
    );
  }

  /** Ends the connection, and returns the error that says why. */
  private async giveUp(kind: Failure["kind"], cause: string): Promise<Error> {
    const { name } = this.wiring;
    const isSignedOut = kind === "signed-out";
    const reason = isSignedOut ? `The user must sign in with /mcp login ${name}, or cairn mcp login ${name}` : cause;
    await this.close({ kind: isSignedOut ? kind : "failed", reason });
    return isSignedOut
      ? new SignInNeeded(`${name} needs a sign-in. ${reason}`)
      : new Error(`${name} failed: ${reason}`);
  }

  private async attempt<Result>(send: (client: Client) => Promise<Result>, purpose: "list" | "call"): Promise<Result> {
    for (let isRetry = false; ; isRetry = true) {
      const connection = await (this.opening ??= this.open());
      try {
        return await send(connection.client);
      } catch (error) {
        if (error instanceof OutcomeUnknown) throw error;
        const { kind, reason } = await connection.failureOf(error);
        if (kind === "expired" && !isRetry) {
          if (this.current === connection) await this.close();
        } else if (kind === "signed-out" || purpose === "list") throw await this.giveUp(kind, reason);
        else throw kind === "lost" ? this.unknown(reason) : new Error(`${this.wiring.name} refused: ${reason}`);
      }
    }
  }

  private async open(): Promise<Connection> {
    const { wiring, closings } = this;
    this.become({ kind: "starting" });
    let failure: Failure | undefined;
    try {
      const [plan, { Connection }] = await Promise.all([wiring.plan(), import("./connection.ts")]);
      const changed = this.changedScript();
      if (changed)
        throw new Error(
          `${changed} has changed during this session, and would run outside the sandbox. The user can start it with /mcp reconnect ${wiring.name}`,
        );
      for (const isStateless of wiring.config.protocol === "2026-07-28" ? [true] : [false, true]) {
        if (closings !== this.closings || (failure && failure.kind !== "refused")) break;
        const connection = (this.current = new Connection(wiring, plan, this.listener, isStateless));
        try {
          await connection.open(this.timeoutMs);
          connection.client.onclose = () => {
            if (connection === this.current) void this.close({ kind: "failed", reason: connection.ending });
          };
          return connection;
        } catch (error) {
          const latest = await connection.failureOf(error);
          failure = latest.kind === "signed-out" ? latest : (failure ?? latest);
          await connection.close();
        }
      }
    } catch (error) {
      failure = { kind: "refused", reason: messageOf(error) };
    }
    if (!failure || closings !== this.closings) throw new Error(`${wiring.name} was stopped while it was starting.`);
    throw await this.giveUp(failure.kind, failure.reason);
  }

  private readonly listener: Listener = {
    toolsChanged: () => (this.offered = undefined),
    asked: async (form, signal) => {
      const waiting = [...this.waiting].findLast(({ caller }) => caller.ask);
      if (!waiting?.caller.ask) return { action: "decline" };
      waiting.isAsking = true;
      const answer = await waiting.caller.ask(form, AbortSignal.any([signal, waiting.caller.signal]));
      waiting.isAsking = false;
      if (this.waiting.has(waiting)) waiting.timer.refresh();
      return answer;
    },
  };
}

const links = new Map<string, Link>();

export function hold(wiring: Wiring, onChange: () => void): ReturnType<McpHost["hold"]> {
  const key = JSON.stringify([wiring.name, wiring.config, wiring.home, wiring.project]);
  const link = links.get(key) ?? new Link(wiring);
  const holder = (): void => onChange();
  links.set(key, link);
  link.holders.add(holder);
  return {
    link,
    async release() {
      if (!link.holders.delete(holder) || link.holders.size > 0) return;
      links.delete(key);
      await link.close();
    },
  };
}
