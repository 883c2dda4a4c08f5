import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Static, TSchema } from "typebox";
import { UsageError } from "../../protocol/outcome.ts";
import { MAX_ATTACHMENT_MB } from "../../protocol/page.ts";
import { mismatchOf } from "../../protocol/schema.ts";
import { Type } from "../../protocol/type.ts";
import type { Backend } from "./backend.ts";
import type { Hub } from "./hub.ts";

const MAX_REQUEST_MB = 32;
/** A child stays with its one session. */
const SWITCHES = new Set(["new_session", "switch_session", "fork", "clone"]);
const text = Type.String({ pattern: "\\S" });

export async function bodyOf<Schema extends TSchema>(c: Context, schema: Schema): Promise<Static<Schema>> {
  const body: unknown = await c.req.json().catch(() => undefined);
  const mismatch = mismatchOf(schema, body);
  if (mismatch) throw new UsageError(`Invalid request: ${mismatch.text}.`);
  return body as Static<Schema>;
}

const limit = (megabytes: number): MiddlewareHandler =>
  bodyLimit({
    maxSize: megabytes * 2 ** 20,
    onError: (c) => c.json({ error: `That is over the limit of ${megabytes} MB.` }, 413),
  });

export function apiRoutes(hub: Hub, backend: Backend): Hono {
  const done = async (c: Context, work: Promise<unknown>): Promise<Response> => work.then(() => c.json({}));
  return new Hono()
    .use(limit(MAX_REQUEST_MB))
    .get("/overview", async (c) => c.json(await backend.overview()))
    .post("/reload", (c) => done(c, hub.reload()))
    .get("/folders", async (c) => c.json(await backend.folder(c.req.query("path") ?? "")))
    .post("/folders", async (c) => {
      const { parent, name } = await bodyOf(c, Type.Object({ parent: text, name: text }));
      return c.json(await backend.createFolder(parent, name));
    })
    .post("/attachments", limit(MAX_ATTACHMENT_MB), async (c) =>
      c.json(await backend.attachment(c.req.query("name") ?? "file", Buffer.from(await c.req.arrayBuffer()))),
    )
    .get("/search", async (c) => c.json(await backend.sessions.search(c.req.query("q") ?? "")))
    .post("/sessions", async (c) => {
      const { path } = await backend.folder((await bodyOf(c, Type.Object({ cwd: text }))).cwd);
      return c.json({ id: hub.create(path).id });
    })
    .patch("/sessions/:id", async (c) => {
      const { name } = await bodyOf(c, Type.Object({ name: text }));
      return done(c, hub.rename(c.req.param("id"), name.trim()));
    })
    .delete("/sessions/:id", (c) => done(c, hub.remove(c.req.param("id"))))
    .post("/sessions/:id/fork", (c) => c.json({ id: backend.sessions.fork(c.req.param("id")) }))
    .get("/sessions/:id/export", (c) => c.json({ html: backend.sessions.exportHtml(c.req.param("id")) }))
    .get("/sessions/:id/subagents/:which", (c) =>
      c.json(backend.sessions.readSubagent(c.req.param("id"), c.req.param("which"))),
    )
    .get("/sessions/:id/files", async (c) => {
      const { cwd } = await hub.session(c.req.param("id"));
      return c.json(await backend.completeFile(cwd, c.req.query("q") ?? ""));
    })
    .post("/sessions/:id/wake", async (c) => done(c, (await hub.session(c.req.param("id"))).wake()))
    .post("/sessions/:id/commands", async (c) => {
      const command = await bodyOf(c, Type.Object({ type: text }));
      if (SWITCHES.has(command.type)) throw new UsageError(`The page has its own way to do ${command.type}.`);
      return c.json({ data: await (await hub.session(c.req.param("id"))).send(command) });
    });
}
