import { textResult, type ToolContext, type ToolResult } from "../api/tool.ts";
import { counted } from "../api/wording.ts";
import type { Target } from "./file-tools.ts";
import { factsOf, labelOf, sortedEntries } from "./folder.ts";
import { imageTypeOf, MAX_IMAGE_BYTES } from "./image-type.ts";
import { PAGE_BYTES, Pages } from "./pages.ts";
import { fingerprintOf, SMALL_FILE_BYTES } from "./seen.ts";
import { limitOr, sizeText } from "./text.ts";

const FOLDER_NAMES = 50;

export async function execute(
  target: Target,
  args: { path: string; offset?: number; limit?: number },
  { model, signal }: ToolContext,
): Promise<ToolResult> {
  const { files, path, name } = target;
  const facts = await factsOf(target);
  if (facts.kind === "folder") return describeFolder(target);
  const { head, pages } = await Pages.open(files, path, facts, signal);

  const mimeType = imageTypeOf(head);
  if (mimeType) {
    const image = `${name} is an image (${mimeType}, ${sizeText(facts.size)})`;
    if (!model.input.includes("image")) return textResult(`${image}. This model can't see images.`);
    if (facts.size > MAX_IMAGE_BYTES) {
      throw new Error(`${image}, over the limit of ${sizeText(MAX_IMAGE_BYTES)}. Read a smaller copy.`);
    }
    const data = (head.length < facts.size ? await files.read(path) : head).toString("base64");
    return {
      content: [
        { type: "text", text: `${image}.` },
        { type: "image", data, mimeType },
      ],
    };
  }
  if (!pages) throw new Error(`${name} is a binary file (${sizeText(facts.size)}). Use bash to inspect it.`);

  const firstLine = limitOr(args.offset, 1);
  const limit = limitOr(args.limit, Infinity);
  const details = { seen: { path, fingerprint: fingerprintOf(facts, head) } };
  const before = await pages.skip(firstLine - 1);
  const page = await pages.read(before.end, limit);
  if (page.text === "") {
    if (before.passed === 0) return textResult(`${name} is empty.`, { details });
    throw new Error(`offset ${firstLine} is past the end: ${name} has ${counted(before.passed, "line")}.`);
  }

  const more = page.end < pages.size;
  const countable = !more || pages.size <= SMALL_FILE_BYTES;
  const totalLines = countable ? before.passed + page.lines + (await pages.skip(Infinity, page.end)).passed : undefined;
  const result = textResult(page.text, { details, source: { kind: "lines", firstLine, totalLines, more } });
  if (page.cut) {
    const text = `Line ${firstLine} is cut at ${sizeText(PAGE_BYTES)}. Use bash to see the rest of it.`;
    result.content.push({ type: "text", text });
  }
  return result;
}

async function describeFolder({ files, path, name }: Target): Promise<ToolResult> {
  const labels = (await sortedEntries(files, path)).map(labelOf);
  if (labels.length === 0) return textResult(`${name} is an empty folder.`);
  const rest = labels.length > FOLDER_NAMES ? `\nand ${labels.length - FOLDER_NAMES} more` : "";
  return textResult(`${name} is a folder. It holds:\n${labels.slice(0, FOLDER_NAMES).join("\n")}${rest}`);
}
