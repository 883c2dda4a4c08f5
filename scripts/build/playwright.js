import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const LIBRARY = dirname(fileURLToPath(import.meta.resolve("playwright-core/package.json")));
/** What driving a browser needs: no viewers, installers or command line. */
const FILES = [
  ..."index.js package.json browsers.json LICENSE NOTICE".split(" "),
  ..."bootstrap.js coreBundle.js utilsBundle.js utilsBundle.js.LICENSE".split(" ").map((name) => `lib/${name}`),
];

/** It is bundled already, and reads its own files by their paths. The command and the SDK share this one copy. */
export function copyPlaywright() {
  for (const file of FILES) cpSync(join(LIBRARY, file), join("dist/playwright", file));
}
