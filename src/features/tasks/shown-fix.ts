// Sent back to fix a file, a small model often writes the right code in its reply, and believes that it has changed the file.
import type { ModelRequest, ReplyPart, ReplyStream } from "../../api/model.ts";
import { textOf } from "../../protocol/messages.ts";
import { revisionIn } from "./revision.ts";
import type { Suspect } from "./run.ts";

function answersPush({ messages, tools }: ModelRequest): boolean {
  const last = textOf(messages.at(-1)?.content ?? "");
  return (
    last.includes("<cairn:gate>") && !last.includes("<cairn:compact>") && tools.some(({ name }) => name === "edit")
  );
}

/** Ends the reply with the `edit` that it only showed. That is logged, shown and authorized like any other call. */
export async function* withShownFix(stream: ReplyStream, request: ModelRequest, { path, text }: Suspect): ReplyStream {
  if (!answersPush(request)) return yield* stream;
  let said = "";
  const called: string[] = [];

  function ending(finish: Extract<ReplyPart, { type: "finish" }>): ReplyPart[] {
    // A command beside the code is most often the test, run too early. A call that was cut off must stay the last.
    const isFree = called.every((name) => name === "bash" && finish.reason === "stop");
    const revision = isFree && revisionIn(said, text);
    if (!revision) return [finish];
    const call = called.length;
    return [
      { type: "call", call, name: "edit" },
      { type: "arguments", call, json: JSON.stringify({ path, edits: [revision] }) },
      { type: "repair", call, repair: { kind: "leaked", text: "the fix was in the text" } },
      { type: "finish", reason: "stop" },
    ];
  }

  for await (const parts of stream)
    yield parts.flatMap((part) => {
      if (part.type === "text") said += part.text;
      if (part.type === "retract") said = "";
      if (part.type === "call") called.push(part.name);
      return part.type === "finish" ? ending(part) : part;
    });
}
