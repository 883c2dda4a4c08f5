// The parts of pi's types that the adapter reads.
import type { Post } from "../../api/controls.ts";
import type { ToolResult } from "../../api/tool.ts";
import type { Lane } from "../../protocol/entries.ts";
import { type Arguments, blocksOf, type Content, type ImageBlock, textOf } from "../../protocol/messages.ts";

export interface PiMessage {
  customType: string;
  content: string | Content[];
  display?: boolean;
  details?: unknown;
}

export interface Delivery {
  deliverAs?: Lane | "nextTurn";
  triggerTurn?: boolean;
  expandPromptTemplates?: boolean;
}

export interface PiFlag {
  type: "boolean" | "string";
  default?: boolean | string;
}

export interface PiResult extends Pick<ToolResult, "content" | "details" | "isError"> {
  terminate?: boolean;
}

export interface PiTool {
  name: string;
  label?: string;
  description: string;
  parameters: object;
  promptSnippet?: string;
  promptGuidelines?: string[];
  defaultActive?: boolean;
  exposure?: string;
  prepareArguments?(args: Arguments): Arguments;
  execute(
    this: void,
    id: string,
    args: Arguments,
    signal?: AbortSignal,
    onUpdate?: (partial: PiResult) => void,
    ctx?: object,
  ): Promise<PiResult>;
}

/** Every field that the answer to some event may have. */
export interface Answer extends Partial<PiResult> {
  cancel?: boolean;
  block?: boolean;
  reason?: string;
  action?: "continue" | "transform" | "handled";
  text?: string;
  images?: ImageBlock[];
  systemPrompt?: string;
  message?: PiMessage;
  entries?: unknown[];
  continue?: boolean;
  skillPaths?: string[];
  promptPaths?: string[];
  themePaths?: string[];
  trusted?: "yes" | "no" | "undecided";
  remember?: boolean;
}

export type Handler = (event: object, ctx: object) => Answer | undefined | Promise<Answer | undefined>;

export function partsOf(content: string | Content[]): { text: string; images?: ImageBlock[] } {
  const images = blocksOf(content).filter((block) => block.type === "image");
  return { text: textOf(content), ...(images.length > 0 && { images }) };
}

export function postOf({ customType, content, display = false, details }: PiMessage): Post {
  return { ...partsOf(content), custom: { customType, display, details: logged(details) } };
}

/** Extensions are not type-checked, and whatever is logged here is sent with every later request. */
export function contentOf(content: unknown): Content[] {
  const isBlock = (block: Partial<Record<string, unknown>> | null): boolean =>
    block?.type === "text" ? typeof block.text === "string" : block?.type === "image" && typeof block.data === "string";
  if (Array.isArray(content) && content.every(isBlock)) return content as Content[];
  throw new Error("A result's content must be a list of text and image blocks.");
}

/** As the log will hold it. An extension may go on changing the original, and what can't be logged fails here. */
export const logged = (data: unknown): unknown => JSON.parse(JSON.stringify({ data })).data;
