import { fstatSync } from "node:fs";
import type { Files } from "../api/files.ts";
import { MAX_INPUT_MEGABYTES } from "../core/user-message.ts";
import type { CommandOf } from "../protocol/commands.ts";
import { UsageError } from "../protocol/outcome.ts";

type Prompt = CommandOf<"prompt">;

const MAX_BYTES = MAX_INPUT_MEGABYTES * 2 ** 20;
const tooLarge = (what: string): UsageError =>
  new UsageError(
    `${what} is over the limit of ${MAX_INPUT_MEGABYTES} MB. Name a file in the prompt instead, and the model will page through it.`,
  );

async function readPiped(): Promise<Buffer> {
  // A terminal, or the null device.
  if (fstatSync(0).isCharacterDevice()) return Buffer.alloc(0);
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    if ((length += piece.length) > MAX_BYTES) throw tooLarge("The piped input");
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

async function readNamed(path: string, files: Files): Promise<Buffer> {
  const facts = await files.stat(path);
  if (facts?.kind !== "file") throw new UsageError(`There is no file ${path}.`);
  if (facts.size > MAX_BYTES) throw tooLarge(path);
  return files.read(path);
}

async function attach(
  prompt: Required<Pick<Prompt, "images" | "attachments">>,
  bytes: Buffer,
  name?: string,
): Promise<void> {
  const { attachmentOf } = await import("./attachment.ts");
  const found = await attachmentOf(name ?? "The piped input", bytes);
  if (found.type === "text") prompt.attachments.push({ name, text: found.text });
  else prompt.images.push({ type: "image", data: found.data, mimeType: found.mimeType });
}

/** One prompt for each word of the command line. Piped input and `@file` words go with the first. */
export async function promptsOf(words: readonly string[], files: Files): Promise<Prompt[]> {
  const isMention = (word: string): boolean => /^@\S/.test(word);
  const extras: Parameters<typeof attach>[0] = { images: [], attachments: [] };
  for (const word of words.filter(isMention)) {
    const path = files.resolve(word);
    await attach(extras, await readNamed(path, files), path);
  }
  const piped = await readPiped();
  if (piped.length > 0) await attach(extras, piped);

  const [first = "", ...rest] = words.filter((word) => !isMention(word));
  if (first.trim() === "" && extras.images.length + extras.attachments.length === 0)
    throw new UsageError(
      'Give a prompt: cairn -p "Fix the failing test". Or run cairn in a terminal, or open the page: cairn web. See cairn --help.',
    );
  return [
    { type: "prompt", message: first, ...extras },
    ...rest.map((message): Prompt => ({ type: "prompt", message })),
  ];
}
