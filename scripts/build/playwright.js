import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { minifySync } from "rolldown/utils";

const LIBRARY = dirname(fileURLToPath(import.meta.resolve("playwright-core/package.json")));
const COPY = "dist/playwright";
/** What driving a browser needs: no viewers, installers or command line. */
const FILES = "index.js package.json browsers.json LICENSE NOTICE lib/bootstrap.js lib/utilsBundle.js.LICENSE";
const BUNDLES = ["lib/coreBundle.js", "lib/utilsBundle.js"];

/** It is bundled already, and reads its own files by their paths. The command and the SDK share this one copy. */
export function copyPlaywright() {
  for (const file of FILES.split(" ")) cpSync(join(LIBRARY, file), join(COPY, file));
  for (const file of BUNDLES) {
    // Only spaces and comments go: it sends its functions to pages as text, and relies on the names of its classes.
    const options = { compress: false, mangle: false };
    writeFileSync(join(COPY, file), minifySync("bundle.cjs", readFileSync(join(LIBRARY, file), "utf8"), options).code);
  }
}
