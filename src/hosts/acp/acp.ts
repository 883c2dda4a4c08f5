import {
  agent,
  type AgentContext,
  type AuthMethod,
  type ClientCapabilities,
  type InitializeResponse,
  type McpServer,
  MessageTooLargeError,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
  type SessionInfo,
  type Stream,
} from "@agentclientprotocol/sdk";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import { whenAborted } from "../outlet.ts";
import { type OpenSession, Session } from "./session.ts";

export interface Backend {
  version: string;
  /** A new session, or the stored one of this id. Nothing if there is none such. */
  open(cwd: string, mcpServers: McpServer[], sessionId?: string): Promise<OpenSession | undefined>;
  /** The latest first. */
  list(cwd?: string): Promise<SessionInfo[]>;
  remove(sessionId: string): Promise<void>;
}

const CODES = { needsSetUp: -32000, notFound: -32002, refused: -32602, fault: -32603 };
const PAGE = 100;
/** Zed drops what it hears of a session until a moment after it has read the answer that opens it. */
const ANNOUNCE_MS = 200;

function greeting(version: string, editor: ClientCapabilities): InitializeResponse {
  const description = "Run `cairn setup` in a terminal, or start a local model server.";
  // The protocol's only way to say "not ready yet" is to ask for a sign-in.
  const authMethods: AuthMethod[] = [{ id: "retry", name: "Look for a model again", description }];
  if (editor.auth?.terminal)
    authMethods.unshift({ type: "terminal", id: "setup", name: "Set up a model", args: ["setup"] });
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: "cairn", title: "Cairn", version },
    authMethods,
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, embeddedContext: true },
      mcpCapabilities: { http: true },
      sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {} },
    },
  };
}

/** The library would put a plain error's message where no editor shows it. */
function explained<Context, Answer>(
  handle: (context: Context) => Promise<Answer>,
): (context: Context) => Promise<Answer> {
  return (context) =>
    handle(context).catch((error: unknown) => {
      if (error instanceof RequestError) throw error;
      throw new RequestError(error instanceof UsageError ? CODES.refused : CODES.fault, messageOf(error));
    });
}

/** Serves one editor, with any number of sessions, until it hangs up or `stop` fires. */
export async function runAcp(backend: Backend, stream: Stream, stop: AbortSignal): Promise<void> {
  const sessions = new Map<string, Session>();
  let editor: ClientCapabilities = {};
  const notFound = (id?: string): RequestError => new RequestError(CODES.notFound, `There is no session "${id}".`);

  function sessionOf({ sessionId }: { sessionId: string }): Session {
    const session = sessions.get(sessionId);
    if (!session) throw notFound(sessionId);
    return session;
  }

  async function start(
    client: AgentContext,
    request: Partial<ResumeSessionRequest> & { cwd: string },
  ): Promise<Session> {
    const connection = await backend.open(request.cwd, request.mcpServers ?? [], request.sessionId);
    if (!connection) throw notFound(request.sessionId);
    const session = new Session(connection, { client, hasForms: Boolean(editor.elicitation?.form) });
    try {
      await session.start();
      // With no model, this is refused with the reason.
      if (!session.view.model && session.view.dialogs.length === 0)
        await connection.send({ type: "get_available_thinking_levels" }).catch((error: unknown) => {
          throw new RequestError(CODES.needsSetUp, messageOf(error));
        });
    } catch (error) {
      await session.close();
      throw error;
    }
    sessions.set(session.id, session);
    return session;
  }

  async function open(...[client, request]: Parameters<typeof start>): Promise<Session> {
    const session = sessions.get(request.sessionId ?? "") ?? (await start(client, request));
    setTimeout(() => sessions.get(session.id)?.announce(), ANNOUNCE_MS);
    return session;
  }

  async function close({ sessionId }: { sessionId: string }): Promise<void> {
    const session = sessions.get(sessionId);
    sessions.delete(sessionId);
    await session?.close();
  }

  const connection = agent({ name: "cairn" })
    .onRequest("initialize", ({ params }) => greeting(backend.version, (editor = params.clientCapabilities ?? {})))
    .onRequest("authenticate", () => ({}))
    .onRequest(
      "session/new",
      explained(async ({ client, params }) => {
        const { id, choices } = await open(client, params);
        return { sessionId: id, ...choices };
      }),
    )
    .onRequest(
      "session/load",
      explained(async ({ client, params }) => {
        const session = await open(client, params);
        session.replay();
        return session.choices;
      }),
    )
    .onRequest(
      "session/resume",
      explained(async ({ client, params }) => (await open(client, params)).choices),
    )
    .onRequest(
      "session/list",
      explained(async ({ params: { cwd, cursor } }) => {
        if (!/^\d*$/.test(cursor ?? "")) throw new UsageError(`"${cursor}" is no cursor of this list.`);
        const [all, end] = [await backend.list(cwd ?? undefined), Number(cursor ?? 0) + PAGE];
        return { sessions: all.slice(end - PAGE, end), nextCursor: end < all.length ? String(end) : undefined };
      }),
    )
    .onRequest(
      "session/close",
      explained(({ params }) => close(params)),
    )
    .onRequest(
      "session/delete",
      explained(({ params }) => close(params).then(() => backend.remove(params.sessionId))),
    )
    .onRequest(
      "session/set_mode",
      explained(async ({ params }) => sessionOf(params).choose("mode", params.modeId)),
    )
    .onRequest(
      "session/set_config_option",
      explained(async ({ params }) => {
        const session = sessionOf(params);
        await session.choose(params.configId, params.value);
        return { configOptions: session.choices.configOptions };
      }),
    )
    .onRequest(
      "session/prompt",
      explained(async ({ params, signal }) => {
        const session = sessionOf(params);
        const cancel = (): void => void session.cancel();
        signal.addEventListener("abort", cancel);
        return session.prompt(params.prompt).finally(() => signal.removeEventListener("abort", cancel));
      }),
    )
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(stream);

  whenAborted(stop, () => connection.close());
  await connection.closed;
  await Promise.all([...sessions.keys()].map((sessionId) => close({ sessionId })));
  if (connection.signal.reason instanceof MessageTooLargeError) throw new UsageError(connection.signal.reason.message);
}
