// A server's answer, as a result that this model can take.
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import type { Environment } from "../../api/environment.ts";
import type { ToolResult } from "../../api/tool.ts";
import type { Content } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/models.ts";

export type Answer = Pick<CallToolResult, "content" | "structuredContent" | "isError">;

/** How each kind starts in base64. A provider refuses the whole conversation over an image that is not what it claims. */
const IMAGE_TYPES = { iVBORw0KGgo: "image/png", "/9j/": "image/jpeg", R0lGOD: "image/gif", UklGR: "image/webp" };
const LONGEST_IMAGE = 5_000_000;
const MOST_IMAGES = 4;

export function contentOf(block: ContentBlock): string | { data: string; mimeType?: string } {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `Resource ${block.uri} ${block.description ?? block.name}`;
  if (block.type !== "resource") return block;
  return "text" in block.resource ? block.resource.text : { ...block.resource, data: block.resource.blob };
}

export async function resultOf(answer: Answer, { files, outputs }: Environment, model: Model): Promise<ToolResult> {
  const { content, structuredContent, isError } = answer;
  const [texts, images] = [[] as string[], [] as Content[]];
  for (const part of content.map(contentOf)) {
    if (typeof part === "string") {
      texts.push(part);
      continue;
    }
    const { data, mimeType: claimed = "" } = part;
    const mimeType =
      !claimed.startsWith("audio") && Object.entries(IMAGE_TYPES).find(([start]) => data.startsWith(start))?.[1];
    if (mimeType && model.input.includes("image") && data.length <= LONGEST_IMAGE && images.length < MOST_IMAGES)
      images.push({ type: "image", data, mimeType });
    else {
      const path = outputs.newPath();
      await files.write(path, Buffer.from(data, "base64"));
      texts.push(`[${mimeType || claimed || "Binary data"}, which can't be shown here, is saved in ${path}]`);
    }
  }
  if (structuredContent !== undefined && !repeats(texts, structuredContent))
    texts.push(JSON.stringify(structuredContent));
  return { content: [{ type: "text", text: texts.join("\n") }, ...images], isError };
}

/** Most servers send their structured content as text too, and a small window can't hold it twice. */
function repeats(texts: string[], structured: unknown): boolean {
  const bare = (text: string): string => text.replace(/\\[nrt]|[^\p{L}\p{N}]/gu, "");
  const said = bare(texts.join(""));
  // A plain value comes wrapped in an object with one key.
  const values = Object.values(Object(structured) as object);
  return texts.length > 0 && said.includes(bare(JSON.stringify(values.length === 1 ? values[0] : structured)));
}
