// Holds each request until the doorkeeper has answered. The library's own routing would miss redirects.
import type { BrowserContext, CDPSession, Request } from "playwright-core";
import type { Proxy } from "./proxy.ts";

const ignore = (): void => {};
/** These are meant to stay open. */
const ENDLESS = new Set(["eventsource", "media"]);

export class Traffic {
  /** When each request that is under way began. */
  readonly #requests = new Map<Request, number>();
  /** When each popup that has not arrived yet was opened, by its id. */
  readonly #opening = new Map<string, number>();
  /** A tab's id is also that of its main frame. */
  readonly #tabs = new Set<string>();
  readonly #session: CDPSession;
  readonly #proxy: Proxy;

  constructor(session: CDPSession, proxy: Proxy) {
    this.#session = session;
    this.#proxy = proxy;
  }

  async start(context: BrowserContext): Promise<void> {
    const session = this.#session;
    const end = (request: Request): void => void this.#requests.delete(request);
    context.on("requestfinished", end).on("requestfailed", end);
    context.on("request", (request) => ENDLESS.has(request.resourceType()) || this.#requests.set(request, Date.now()));
    context.on("page", () => this.#opening.delete(this.#opening.keys().next().value ?? ""));
    session.on("Target.targetCreated", ({ targetInfo: { type, targetId, openerId } }) => {
      if (type === "page") this.#tabs.add(targetId);
      if (type === "page" && openerId) this.#opening.set(targetId, Date.now());
    });
    session.on("Target.targetDestroyed", ({ targetId }) => this.#opening.delete(targetId));
    session.on("Fetch.requestPaused", ({ requestId, request, resourceType, frameId }) => {
      const tab = resourceType === "Document" && this.#tabs.has(frameId) ? frameId : undefined;
      this.#decide(requestId, request.url, tab).catch(ignore);
    });
    session.on("Fetch.authRequired", ({ requestId, authChallenge }) => {
      const authChallengeResponse =
        authChallenge.source === "Proxy"
          ? { response: "ProvideCredentials" as const, ...this.#proxy.credentials }
          : { response: "CancelAuth" as const };
      session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse }).catch(ignore);
    });
    await session.send("Target.setDiscoverTargets", { discover: true });
    await session.send("Fetch.enable", { handleAuthRequests: true });
  }

  loading(since: number): "page" | "parts" | undefined {
    const recent = [...this.#requests].flatMap(([request, at]) => (at >= since ? [request] : []));
    const isOpening = [...this.#opening.values()].some((at) => at >= since);
    if (isOpening || recent.some((request) => request.isNavigationRequest())) return "page";
    return recent.length > 0 ? "parts" : undefined;
  }

  async #decide(requestId: string, url: string, tab: string | undefined): Promise<void> {
    // Chromium's built-in PDF viewer is made of the last two.
    const isAdmitted = /^https?:/.test(url)
      ? await this.#proxy.admit(url, tab ? "navigation" : "request")
      : /^(blob|data|chrome-extension|chrome):/.test(url);
    if (isAdmitted) return this.#session.send("Fetch.continueRequest", { requestId }).then(ignore);
    // An aborted navigation leaves the page where it was.
    await this.#session.send("Fetch.failRequest", { requestId, errorReason: tab ? "Aborted" : "BlockedByClient" });
    if (tab && this.#opening.has(tab)) await this.#session.send("Target.closeTarget", { targetId: tab });
  }
}
