import { chmodSync, rmSync } from "node:fs";
import { buildBundles } from "./bundles.js";
import { packagesIn, writeLicences } from "./licences.js";
import { buildPage } from "./page.js";
import { copyPlaywright } from "./playwright.js";
import { buildTypes } from "./types.js";

rmSync("dist", { recursive: true, force: true });
const [, bundles, inPage] = await Promise.all([buildTypes(), buildBundles(), buildPage()]);
writeLicences([...packagesIn(bundles.flatMap(({ output }) => output)), ...inPage]);
copyPlaywright();
// `npm link` points at this file, and outlives a rebuild.
chmodSync("dist/cairn.cjs", 0o755);
