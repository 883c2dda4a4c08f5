import { chmodSync, rmSync } from "node:fs";
import { buildBundles } from "./bundles.js";
import { buildPage } from "./page.js";
import { copyPlaywright } from "./playwright.js";
import { buildTypes } from "./types.js";

rmSync("dist", { recursive: true, force: true });
await Promise.all([buildTypes(), buildBundles(), buildPage()]);
copyPlaywright();
// `npm link` points at this file, and outlives a rebuild.
chmodSync("dist/cairn.cjs", 0o755);
