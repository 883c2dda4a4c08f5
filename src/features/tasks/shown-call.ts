// A small model writes better code in its reply than in a call. So where the gate has opened that way, a block becomes the call.
import type { ModelRequest, ReplyPart, ReplyStream } from "../../api/model.ts";
import { type Arguments, textOf } from "../../protocol/messages.ts";
import { revisionsIn } from "./revision.ts";
import type { Opening, Run } from "./run.ts";

const FENCED = /^(`{3,})([\w+#-]*)[ \t]*\n([^]*?)\n\1[ \t]*$/gm;
const SHELLS = /^(|(ba|z)?sh|shell|powershell|pwsh)$/;

/** The arguments of the call that a block stands for, if it stands for one. */
function argumentsFor(opening: Opening, language: string, code: string): Arguments | undefined {
  if (opening.tool === "bash") return SHELLS.test(language) ? { command: code } : undefined;
  const edits = revisionsIn(code, opening.text, opening.isAskedFor);
  return edits.length > 0 ? { path: opening.path, edits } : undefined;
}

function answersGate({ messages, tools }: ModelRequest, { tool }: Opening): boolean {
  const last = textOf(messages.at(-1)?.content ?? "");
  return (
    /<cairn:(gate|routine)>/.test(last) && !last.includes("<cairn:compact>") && tools.some(({ name }) => name === tool)
  );
}

/** Follows one reply. */
class Reader {
  /** From the latest block that stands for a call. */
  args: Arguments | undefined;
  readonly called: string[] = [];
  private unread = "";
  private readonly opening: Opening;

  constructor(opening: Opening) {
    this.opening = opening;
  }

  add(part: ReplyPart): void {
    if (part.type === "call") this.called.push(part.name);
    if (part.type === "retract") [this.unread, this.args] = ["", undefined];
    if (part.type !== "text") return;
    this.unread += part.text;
    if (!part.text.includes("`")) return;
    let end = 0;
    for (const found of this.unread.matchAll(FENCED)) {
      this.args = argumentsFor(this.opening, found[2]!, found[3]!) ?? this.args;
      end = found.index + found[0].length;
    }
    this.unread = this.unread.slice(end);
  }
}

/** Ends the reply with the call that it only showed. That is logged, shown and authorized like any other. */
export async function* withShownCall(stream: ReplyStream, request: ModelRequest, run: Run): ReplyStream {
  const { opening, shownFixes } = run;
  if (!opening || !answersGate(request, opening)) return yield* stream;
  const { tool } = opening;
  const reader = new Reader(opening);
  // A model that has answered in this way before goes on to claim that the code works, or to copy it into a call.
  const isKnownWay = shownFixes.size > 0;

  function endsBefore(part: ReplyPart): boolean {
    const { args, called } = reader;
    if (!args) return false;
    // A command beside a fix is most often the test, run too early. A call that was cut off must stay the last.
    if (part.type === "finish")
      return called.every((name) => name === "bash" && name !== tool && part.reason === "stop");
    const goesOn =
      part.type === "text" ? part.text.trim() !== "" : part.type === "call" && [tool, "write"].includes(part.name);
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
    if (opening.tool === "edit") shownFixes.add(opening.path);
    return yield [
      ...parts.filter((part, at) => at < end || part.type === "usage"),
      { type: "call", call, name: tool },
      { type: "arguments", call, json: JSON.stringify(reader.args) },
      { type: "repair", call, repair: { kind: "shown", text: "the code was in the text" } },
      { type: "finish", reason: "stop", isLast: "ifSucceeded" },
    ];
  }
}
