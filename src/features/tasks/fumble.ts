// A small model edits a file that it has not read, overlooks the error, and then runs the tests again and again.
import type { ReplyStream } from "../../api/model.ts";

/** Lets the gate follow a reply that only runs one of the user's checks, if that fails. */
export async function* endingAtCheck(stream: ReplyStream, checks: readonly string[]): ReplyStream {
  const called: string[] = [];
  let json = "";
  const runsCheck = (): boolean =>
    called.join() === "bash" && checks.some((check) => json.includes(JSON.stringify(check)));
  for await (const parts of stream)
    yield parts.map((part) => {
      if (part.type === "call") called.push(part.name);
      if (part.type === "arguments") json += part.json;
      return part.type === "finish" && runsCheck() ? { ...part, isLast: "ifFailed" } : part;
    });
}
