import { restoreTags } from "../api/notes.ts";
import { textResult, type ToolResult } from "../api/tool.ts";
import { counted } from "../api/wording.ts";
import { type ChangeDetails, describeChange, inTurn, save } from "./change.ts";
import { encodeExactly, openDocument, splice } from "./document.ts";
import { UTF8 } from "../api/encoding.ts";
import type { Target } from "./file-tools.ts";
import { changedUnseen, fingerprintOf } from "./seen.ts";
import { countOf, withoutBom } from "./text.ts";

interface WriteArgs {
  path: string;
  content: string;
}

export const execute = (target: Target, args: WriteArgs): Promise<ToolResult> =>
  inTurn(target, () => write(target, args));

async function write(target: Target, { content }: WriteArgs): Promise<ToolResult> {
  const { bytes, change, verb } = await plan(target, content);
  const seen = await save(target, bytes);
  const lines = countOf("\n", content) + (content === "" || content.endsWith("\n") ? 0 : 1);
  return textResult(`${verb} ${target.name} (${counted(lines, "line")}).`, { details: { ...change, seen } });
}

export async function preview(target: Target, { content }: WriteArgs): Promise<string> {
  return (await plan(target, content)).change.patch;
}

async function plan(target: Target, content: string): Promise<{ bytes: Buffer; change: ChangeDetails; verb: string }> {
  const facts = await target.files.stat(target.path);
  if (!facts) {
    if (/[/\\]$/.test(target.name)) throw new Error(`${target.name} names a folder. Add the name of a file.`);
    return { bytes: encodeExactly(UTF8, content), change: describeChange(target, "", content), verb: "Created" };
  }
  const document = await openDocument(target, facts);
  const { raw, plain, encoding } = document;
  // The model read the file's tags disarmed, and gives them back that way.
  const meant = /<\/?cairn:/.test(raw) && restoreTags(raw) === raw ? restoreTags(content) : content;
  const text = raw.startsWith("\ufeff") ? withoutBom(meant) : meant;
  const bytes = splice(document, [{ start: 0, end: plain.text.length, text }]);
  if (!bytes.equals(document.bytes) && changedUnseen(target, fingerprintOf(facts, document.bytes))) {
    throw new Error(`${target.name} has changed since you last read it, and writing would lose that. Read it first.`);
  }
  return { bytes, change: describeChange(target, raw, encoding.decode(bytes)), verb: "Replaced" };
}
