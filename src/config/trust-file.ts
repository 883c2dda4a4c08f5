// What the user has decided about each project's config folder.
import { join } from "node:path";
import { Type } from "../protocol/type.ts";
import { readJsonFile } from "./json-file.ts";
import { TRUST_FILE } from "./settings.ts";

export interface Recorded {
  digest: string;
  trusted: boolean;
  /** Whether it may have limited the model. Kept here, since the model can rewrite or delete the folder. */
  hasRules?: boolean;
}

export const VERSION = 1;
const SCHEMA = Type.Object({
  version: Type.Enum([VERSION]),
  folders: Type.Record(
    Type.String(),
    Type.Object({ digest: Type.String(), trusted: Type.Boolean(), hasRules: Type.Optional(Type.Boolean()) }),
  ),
});

export const decisionsIn = async (home: string): Promise<Record<string, Recorded>> =>
  (await readJsonFile(join(home, TRUST_FILE), SCHEMA))?.folders ?? {};

/** The first of the folders that was trusted with rules in it. */
export async function withRules(home: string, folders: string[]): Promise<string | undefined> {
  const decisions = await decisionsIn(home);
  return folders.find((folder) => decisions[folder]?.trusted && decisions[folder].hasRules);
}
