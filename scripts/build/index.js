import { chmodSync, cpSync, rmSync } from "node:fs";
import { buildBundles } from "./bundles.js";
import { packagesIn, writeLicences } from "./licences.js";
import { buildPage } from "./page.js";
import { copyPlaywright } from "./playwright.js";
import { buildTypes } from "./types.js";

rmSync("dist", { recursive: true, force: true });
const [, bundles, inPage] = await Promise.all([buildTypes(), buildBundles(), buildPage()]);
writeLicences([...packagesIn(bundles.flatMap(({ output }) => output)), ...inPage, "node_modules/playwright-core"]);
copyPlaywright();
// The library that opens a browser looks for this beside itself, and not every Linux has one.
cpSync("node_modules/open/xdg-open", "dist/cli/xdg-open");
// `npm link` points at this file, and outlives a rebuild.
chmodSync("dist/cairn.cjs", 0o755);
