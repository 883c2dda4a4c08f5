import { isAbsolute, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { CommandOf } from "../../protocol/commands.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { ItemOf } from "../../protocol/view.ts";
import { typedIn, type Attached, attachedIn } from "../../view/tags.ts";
import { textBlock } from "./markdown.ts";

type Prompt = Required<Pick<CommandOf<"prompt">, "type" | "message" | "images" | "attachments">>;

const LONGEST_ADDRESS = 300;

/** A file as the model would name it, with the lines of a selection. Anything else by its address. */
function nameOf(uri: string, cwd: string): string {
  try {
    const [path, { hash }] = [fileURLToPath(uri), new URL(uri)];
    const inProject = relative(cwd, path) || ".";
    return (inProject.startsWith("..") || isAbsolute(inProject) ? path : inProject) + hash;
  } catch {
    return uri.slice(0, LONGEST_ADDRESS).replace(/\s/g, encodeURIComponent);
  }
}

/** Only what was typed is the user's word. A mention leaves its name in the sentence, and its content is an attachment. */
export function promptOf(blocks: ContentBlock[], cwd: string): Prompt {
  const prompt: Prompt = { type: "prompt", message: "", images: [], attachments: [] };
  let wasTyped = false;
  const add = (text: string, isTyped: boolean): void => {
    const gap = isTyped && wasTyped ? "\n" : " ";
    prompt.message += (/\S$/.test(prompt.message.slice(-1)) && /^\S/.test(text) ? gap : "") + text;
    wasTyped = isTyped;
  };
  const mention = (uri: string): string => {
    const name = nameOf(uri, cwd);
    add(JSON.stringify(name), false);
    return name;
  };
  for (const block of blocks) {
    if (block.type === "text") {
      // An editor marks context of its own making as not meant for the user.
      if (block.annotations?.audience?.includes("user") === false) prompt.attachments.push({ text: block.text });
      else add(block.text, true);
    } else if (block.type === "image")
      prompt.images.push({ type: "image", data: block.data, mimeType: block.mimeType });
    // The model reads it with its own tool, which the guard watches.
    else if (block.type === "resource_link") mention(block.uri);
    else if (block.type === "audio") throw new UsageError("Cairn takes text and images, and no audio.");
    else {
      const { resource } = block;
      const name = mention(resource.uri);
      if ("text" in resource) prompt.attachments.push({ name, text: resource.text });
      else if (resource.mimeType?.startsWith("image/"))
        prompt.images.push({ type: "image", data: resource.blob, mimeType: resource.mimeType });
      else throw new UsageError(`${name} is neither text nor an image.`);
    }
  }
  return prompt;
}

/** A logged prompt, for a replay. */
export function blocksOf(prompt: ItemOf<"user">, cwd: string): ContentBlock[] {
  const { attachments } = prompt;
  const attached = attachments.flatMap((block) => (block.type === "text" ? attachedIn(block.text) : []));
  const images = attachments.filter((block) => block.type === "image");
  return [...attached.flatMap((each) => blockOf(each, cwd)), ...images, textBlock(typedIn(prompt))];
}

function blockOf(attached: Attached, cwd: string): ContentBlock | [] {
  if (attached.kind === "skill") return [];
  if (attached.kind === "text") return textBlock(`${attached.text}\n\n`);
  const { name } = attached;
  const isAddress = /^\w{2,}:/.test(name);
  return { type: "resource_link", name, uri: isAddress ? name : pathToFileURL(resolve(cwd, name.split("#")[0]!)).href };
}
