import type { Resource, SourceInfo } from "../protocol/resources.ts";

/** What takes the place of a typed command. Only `words` carry the user's authority. */
export interface Expansion {
  words: string;
  attachment?: string;
}

/** Typed as `/name args`, like a command, but it becomes the prompt, after the `input` hooks have seen it. */
export interface Template {
  name: string;
  description?: string;
  /** Such as `<file> [focus]`. */
  argumentHint?: string;
  source: "prompt" | "skill";
  sourceInfo: SourceInfo;
  /** It works, and is not offered in `get_commands`. */
  isUnlisted?: boolean;
  expand(this: void, args: string): Expansion;
}

/** Skills, prompt templates and themes. */
export interface Resources {
  /** Each path is a file or a folder, from the project's folder. Resolves when they have been read. */
  addResources(resources: readonly (Pick<Resource, "kind" | "path"> & Partial<Resource>)[]): Promise<void>;
  /** Tells the reader of those of one kind: first of all that there are, if any, and then of each addition. */
  readResources(kind: Resource["kind"], reader: (added: Resource[]) => void | Promise<void>): Promise<void>;
  /** Replaces any template of the same name. */
  addTemplate(template: Template): void;
}
