import type { Cairn } from "../../api/extension.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { Resource, SourceInfo } from "../../protocol/resources.ts";
import { type Markdown, readMarkdown } from "../frontmatter.ts";
import { filesAt } from "./files.ts";
import { pathOf } from "./lists.ts";

/** Hands each Markdown file of the resources to `take`. One that can't be read, or that `take` refuses, costs a warning. */
export async function readEach(
  { env, ui }: Cairn,
  resources: Resource[],
  take: (markdown: Markdown, info: SourceInfo) => void,
): Promise<void> {
  for (const { kind, ...info } of resources)
    for (const path of filesAt(kind, pathOf(info.path, env.cwd)))
      try {
        take(await readMarkdown(path), { ...info, path });
      } catch (error) {
        ui.show({ method: "notify", notifyType: "warning", message: `Not loaded: ${messageOf(error)}` });
      }
}
