import { textResult, type ToolResult } from "../api/tool.ts";
import { messageOf } from "../protocol/outcome.ts";
import { type ChangeDetails, describeChange, inTurn, save } from "./change.ts";
import { openDocument, type Replacement, splice } from "./document.ts";
import type { Target } from "./file-tools.ts";
import { factsOf } from "./folder.ts";
import { type Edit, Matcher } from "./match.ts";
import { changedUnseen, fingerprintOf } from "./seen.ts";
import { withLineFeeds } from "./text.ts";

const MAX_EDITS = 1000;

interface EditArgs {
  path: string;
  edits: Edit[];
}

interface Plan {
  bytes: Buffer;
  change: ChangeDetails;
  exact: boolean;
  changedUnseen: boolean;
}

export const execute = (target: Target, args: EditArgs): Promise<ToolResult> =>
  inTurn(target, () => edit(target, args));

async function edit(target: Target, { edits }: EditArgs): Promise<ToolResult> {
  const { bytes, change, exact, changedUnseen } = await plan(target, edits);
  const seen = await save(target, bytes);
  const remarks = [
    `Edited ${target.name} at line ${change.firstChangedLine}${edits.length > 1 ? " and below" : ""}.`,
    exact ? "" : " oldText differed in spacing or punctuation; the file's own was kept.",
    changedUnseen ? " The file has other changes since you read it." : "",
  ];
  // An edit shows the model nothing of what somebody else changed, so it must not count as having seen that.
  return textResult(remarks.join(""), { details: changedUnseen ? change : { ...change, seen } });
}

export async function preview(target: Target, { edits }: EditArgs): Promise<string> {
  return (await plan(target, edits)).change.patch;
}

async function plan(target: Target, edits: Edit[]): Promise<Plan> {
  if (edits.length === 0) throw new Error('edits is empty. Send [{"oldText": "…", "newText": "…"}].');
  if (edits.length > MAX_EDITS) throw new Error(`A call can hold at most ${MAX_EDITS} edits.`);
  const facts = await factsOf(target);
  const document = await openDocument(target, facts);
  const replacements = placeAll(document.plain.text, edits);
  const bytes = splice(document, replacements);
  if (bytes.equals(document.bytes)) throw new Error(`${target.name} already reads that way. Nothing was changed.`);
  return {
    bytes,
    change: describeChange(target, document.raw, document.encoding.decode(bytes)),
    exact: replacements.every(({ exact }) => exact),
    changedUnseen: changedUnseen(target, fingerprintOf(facts, document.bytes)),
  };
}

function placeAll(text: string, edits: Edit[]): (Replacement & { exact: boolean })[] {
  const matcher = new Matcher(text);
  const changesText = ({ oldText, newText }: Edit): boolean => withLineFeeds(oldText) !== withLineFeeds(newText);
  if (!edits.some(changesText)) throw new Error("oldText is the same as newText. Put the changed text in newText.");
  const placed = edits.flatMap((edit, index) => {
    try {
      // Small models list lines that are to stay, beside those that are to change.
      return changesText(edit) ? { ...matcher.place(edit), index } : [];
    } catch (cause) {
      const subject = edits.length > 1 ? `No edit was made: edits[${index}].oldText` : "oldText";
      throw new Error(`${subject} ${messageOf(cause)}`, { cause });
    }
  });
  placed.sort((a, b) => a.start - b.start);
  for (const [at, next] of placed.entries()) {
    const previous = placed[at - 1];
    if (previous && previous.end > next.start) {
      throw new Error(`No edit was made: edits[${previous.index}] and edits[${next.index}] overlap. Make them one.`);
    }
  }
  return placed;
}
