// Sent back to fix a file, a small model writes better code in its reply than in a call.
import type { ModelRequest, ReplyPart, ReplyStream } from "../../api/model.ts";
import { textOf } from "../../protocol/messages.ts";
import { type Revision, revisionsIn } from "./revision.ts";
import type { Suspect } from "./run.ts";

const FENCED = /^(`{3,})[\w+#-]*[ \t]*\n([^]*?)\n\1[ \t]*$/gm;
const ENDINGS = new Set<ReplyPart["type"]>(["call", "finish"]);

function answersPush({ messages, tools }: ModelRequest): boolean {
  const last = textOf(messages.at(-1)?.content ?? "");
  return (
    last.includes("<cairn:gate>") && !last.includes("<cairn:compact>") && tools.some(({ name }) => name === "edit")
  );
}

const editCall = (path: string, edits: Revision[]): ReplyPart[] => [
  { type: "call", call: 0, name: "edit" },
  { type: "arguments", call: 0, json: JSON.stringify({ path, edits }) },
  { type: "repair", call: 0, repair: { kind: "leaked", text: "the fix was in the text" } },
  { type: "finish", reason: "stop", isLast: true },
];

/**
 * Ends the reply with an `edit` for the first new version of the file's code that it shows. That is logged, shown and
 * authorized like any other call. After the code, a small model claims that it works, or copies it into a call, so that isn't waited for.
 */
export async function* withShownFix(stream: ReplyStream, request: ModelRequest, { path, text }: Suspect): ReplyStream {
  if (!answersPush(request)) return yield* stream;
  let unread = "";
  let edits: Revision[] = [];
  let hasCalled = false;

  /** Takes in the blocks that have closed. */
  function read(): void {
    let end = 0;
    for (const found of unread.matchAll(FENCED)) {
      if (edits.length === 0) edits = revisionsIn(found[2]!, text);
      end = found.index + found[0].length;
    }
    unread = unread.slice(end);
  }

  /** Whether the reply ends before this part. A model that calls before it has shown a fix is doing the work itself. */
  function isDue(part: ReplyPart): boolean {
    if (edits.length > 0) return part.type === "text" ? part.text.trim() !== "" : ENDINGS.has(part.type);
    if (part.type === "call") hasCalled = true;
    if (part.type === "retract") unread = "";
    if (part.type === "text") unread += part.text;
    if (part.type === "text" && /[\n`]/.test(part.text)) read();
    return false;
  }

  for await (const parts of stream) {
    const due = parts.findIndex((part) => !hasCalled && isDue(part));
    if (due < 0) yield parts;
    else return yield [...parts.filter((part, at) => at < due || part.type === "usage"), ...editCall(path, edits)];
  }
}
