// Builds the page into dist/web. Every test run builds first, so the last result is used again if nothing changed.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { packagesIn } from "./licences.js";

const CACHE = resolve("node_modules/.cache/page");
const sources = ["src/web", "src/view", "src/protocol"].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
);

/** Gives the folders of the packages that the page holds. */
export async function buildPage() {
  const hash = createHash("sha256");
  for (const file of [...sources, "package-lock.json", import.meta.filename])
    if (statSync(file).isFile()) hash.update(file).update(readFileSync(file));
  const outDir = join(CACHE, hash.digest("hex"));
  const packages = `${outDir}.json`;

  if (!existsSync(packages)) {
    // A test runner sets it to something that would leave Vue's checks in.
    process.env.NODE_ENV = "production";
    rmSync(CACHE, { recursive: true, force: true });
    const [{ build }, { default: vue }] = await Promise.all([import("vite"), import("@vitejs/plugin-vue")]);
    const { output } = await build({
      root: "src/web",
      logLevel: "error",
      plugins: [vue({ features: { optionsAPI: false } })],
      build: {
        outDir,
        emptyOutDir: true,
        assetsDir: "",
        reportCompressedSize: false,
        modulePreload: { polyfill: false },
      },
    });
    writeFileSync(packages, JSON.stringify(packagesIn(output).map((folder) => relative(".", folder))));
  }
  cpSync(outDir, "dist/web", { recursive: true });
  return JSON.parse(readFileSync(packages, "utf8"));
}
