import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { clipped } from "../api/clipped.ts";
import type { Cairn } from "../api/extension.ts";
import type { Resource, SourceInfo } from "../protocol/resources.ts";
import { readEach } from "./resources/read.ts";
import { expanded } from "./template-arguments.ts";

/** Not a project's, a package's or an extension's, and not where the model can write. */
function isUsersOwn({ env }: Cairn, { path, scope, source, origin }: SourceInfo): boolean {
  const isNamedByUser = origin === "top-level" && (scope === "user" || source === "cli");
  return isNamedByUser && env.sandbox.accessTo(realpathSync.native(path)) !== "write";
}

/** Makes a command of each Markdown file. Of two with one name, the first holds. */
export function templateReader(cairn: Cairn): (added: Resource[]) => Promise<void> {
  const names = new Set<string>();
  return (added) =>
    readEach(cairn, added, ({ fields, body }, sourceInfo) => {
      const name = basename(sourceInfo.path).replace(/\.md$/i, "").replace(/\s+/g, "-");
      if (body === "") throw new Error(`${sourceInfo.path} is empty.`);
      if (names.has(name)) return;
      names.add(name);
      const isOwn = isUsersOwn(cairn, sourceInfo);
      cairn.addTemplate({
        name,
        description: fields.description || clipped(body.split("\n", 1)[0]!, 60),
        argumentHint: fields["argument-hint"],
        source: "prompt",
        sourceInfo,
        expand(args) {
          const text = expanded(body, args);
          return isOwn ? { words: text } : { words: "", attachment: text };
        },
      });
    });
}
