/** Each is also the name of a folder, of a setting, and of a key in a package's manifest. */
export const RESOURCE_KINDS = ["extensions", "skills", "prompts", "themes"] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];

/** Where a file came from. */
export interface SourceInfo {
  path: string;
  /** A package's source, `local` for a folder or a setting, `cli` for a flag, or `extension:` and its name. */
  source: string;
  scope: "user" | "project" | "temporary";
  origin: "top-level" | "package";
}

/** A file, or a folder of them. */
export interface Resource extends SourceInfo {
  kind: ResourceKind;
}
