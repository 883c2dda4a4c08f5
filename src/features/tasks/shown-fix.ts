// Sent back to fix a file, a small model writes better code in its reply than in a call.
import type { ModelRequest, ReplyPart, ReplyStream } from "../../api/model.ts";
import { textOf } from "../../protocol/messages.ts";
import { type Revision, revisionsIn } from "./revision.ts";
import type { Run, Suspect } from "./run.ts";

const FENCED = /^(`{3,})[\w+#-]*[ \t]*\n([^]*?)\n\1[ \t]*$/gm;

function answersPush({ messages, tools }: ModelRequest): boolean {
  const last = textOf(messages.at(-1)?.content ?? "");
  return (
    last.includes("<cairn:gate>") && !last.includes("<cairn:compact>") && tools.some(({ name }) => name === "edit")
  );
}

/** Follows one reply. */
class Reader {
  /** What the latest block that changes the file stands for. */
  edits: Revision[] = [];
  readonly called: string[] = [];
  private unread = "";
  private readonly suspect: Suspect;

  constructor(suspect: Suspect) {
    this.suspect = suspect;
  }

  add(part: ReplyPart): void {
    if (part.type === "call") this.called.push(part.name);
    if (part.type === "retract") [this.unread, this.edits] = ["", []];
    if (part.type !== "text") return;
    this.unread += part.text;
    if (!part.text.includes("`")) return;
    let end = 0;
    for (const found of this.unread.matchAll(FENCED)) {
      const edits = revisionsIn(found[2]!, this.suspect.text, this.suspect.isAskedFor);
      if (edits.length > 0) this.edits = edits;
      end = found.index + found[0].length;
    }
    this.unread = this.unread.slice(end);
  }
}

/** Ends the reply with the `edit` that it only showed. That is logged, shown and authorized like any other call. */
export async function* withShownFix(stream: ReplyStream, request: ModelRequest, run: Run): ReplyStream {
  const { suspect, shownFixes } = run;
  if (!suspect || !answersPush(request)) return yield* stream;
  const reader = new Reader(suspect);
  // A model that has answered in this way before goes on to claim that the code works, or to copy it into a call.
  const isKnownWay = shownFixes.size > 0;

  function endsBefore(part: ReplyPart): boolean {
    const { edits, called } = reader;
    if (edits.length === 0) return false;
    // A command beside the code is most often the test, run too early. A call that was cut off must stay the last.
    if (part.type === "finish") return called.every((name) => name === "bash" && part.reason === "stop");
    const goesOn = part.type === "text" ? part.text.trim() !== "" : part.type === "call" && part.name === "edit";
    return isKnownWay && called.length === 0 && goesOn;
  }

  for await (const parts of stream) {
    let end = 0;
    for (; end < parts.length && !endsBefore(parts[end]!); end++) reader.add(parts[end]!);
    if (end === parts.length) {
      yield parts;
      continue;
    }
    const call = reader.called.length;
    shownFixes.add(suspect.path);
    return yield [
      ...parts.filter((part, at) => at < end || part.type === "usage"),
      { type: "call", call, name: "edit" },
      { type: "arguments", call, json: JSON.stringify({ path: suspect.path, edits: reader.edits }) },
      { type: "repair", call, repair: { kind: "shown", text: "the fix was in the text" } },
      { type: "finish", reason: "stop", isLast: true },
    ];
  }
}
