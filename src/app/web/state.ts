import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { readJsonFile } from "../../config/json-file.ts";
import type { Backend } from "../../hosts/server/backend.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { Type } from "../../protocol/type.ts";
import { createFiles } from "../../system/files.ts";

const TOKEN_LIFE_MS = 30 * 24 * 3600_000;
const STATE = Type.Object({
  version: Type.Literal(1),
  tokens: Type.Array(Type.Object({ sha256: Type.String(), expires: Type.Number() })),
  unread: Type.Array(Type.String()),
});

const digest = (token: string): string => createHash("sha256").update(token).digest("hex");

/**
 * `web.json`. Each start makes a token, and earlier ones stay good for a while, so that an open tab outlives a restart.
 * Only their digests are kept: whatever reads the file learns nothing that would let it approve its own calls.
 */
export async function openWebState(home: string): Promise<Pick<Backend, "isToken" | "unread"> & { token: string }> {
  const file = join(home, "web.json");
  const stored = await readJsonFile(file, STATE);
  const token = randomBytes(24).toString("base64url");
  const tokens = (stored?.tokens ?? []).filter(({ expires }) => expires > Date.now());
  tokens.push({ sha256: digest(token), expires: Date.now() + TOKEN_LIFE_MS });
  const digests = new Set(tokens.map(({ sha256 }) => sha256));
  const unread = new Set(stored?.unread);

  const save = (): Promise<unknown> =>
    createFiles(home).write(file, Buffer.from(JSON.stringify({ version: 1, tokens, unread: [...unread] })));
  let saved = Promise.resolve(await save());
  return {
    token,
    isToken: (given) => digests.has(digest(given)),
    unread: {
      has: (id) => unread.has(id),
      set(id, isUnread) {
        if (unread.has(id) === isUnread) return;
        unread[isUnread ? "add" : "delete"](id);
        saved = saved.then(save).catch((error: unknown) => console.error(`cairn: ${messageOf(error)}`));
      },
    },
  };
}
