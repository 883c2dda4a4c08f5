import { readFileSync } from "node:fs";
import { build } from "rolldown";

// jsonc-parser's main file is UMD, which hides its imports from a bundler.
const shared = {
  platform: "node",
  resolve: { mainFields: ["module", "main"] },
  // A library that is missing here would be missing for every user.
  onLog: (level, log, handle) => handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log),
};

/** The CommonJS bundle turns each `import()` into `require`, which is wrong for the ES modules that extensions load. */
const keepImportOfExtensions = {
  name: "keep-import-of-extensions",
  transform: {
    filter: { id: /jiti-static\.mjs$/ },
    handler: (code) => code.replace("(id) => import(id)", 'new Function("id", "return import(id)")'),
  },
};

/** Making the pattern of every emoji would be a fifth of the terminal's launch, so it is made for the first that is measured. */
const deferEmojiPattern = {
  name: "defer-emoji-pattern",
  transform: {
    filter: { id: /pi-tui[\\/]dist[\\/]utils\.js$/ },
    handler(code) {
      const eager = String.raw`/^\p{RGI_Emoji}$/v;`;
      if (!code.includes(eager)) this.error("pi-tui no longer has the pattern that this plugin defers.");
      return code.replace(eager, () => `{ test: (text) => ${eager.slice(0, -1)}.test(text) };`);
    },
  },
};

/** Extensions get all of TypeBox. As a copy of their own, so that a launch holds only the part that Cairn uses. */
const copyTypeboxForExtensions = {
  name: "copy-typebox-for-extensions",
  resolveId: {
    filter: { id: /^typebox|^\..*\.mjs$/ },
    async handler(source, importer = "") {
      if (!/\?copy$|[\\/]src[\\/]compat[\\/]/.test(importer)) return null;
      const found = await this.resolve(source, importer.replace(/\?copy$/, ""));
      return { ...found, id: `${found.id}?copy` };
    },
  },
  load: {
    filter: { id: /\?copy$/ },
    handler: (id) => ({ code: readFileSync(id.replace(/\?copy$/, ""), "utf8"), moduleType: "js" }),
  },
};

const command = {
  ...shared,
  input: { cairn: "src/app/bin.ts" },
  plugins: [keepImportOfExtensions, deferEmojiPattern, copyTypeboxForExtensions],
  // CommonJS starts faster: importing `node:http` as a module also loads the whole of `fetch`.
  output: {
    dir: "dist",
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "cli/[name].cjs",
    dynamicImportInCjs: false,
    // One character past Latin-1 would double the memory that a whole chunk takes.
    minify: { codegen: { asciiOnly: true } },
    comments: false,
  },
};

const sdk = {
  ...shared,
  input: { index: "src/app/sdk.ts" },
  output: { dir: "dist/sdk", format: "esm", chunkFileNames: "[name].js", minify: true, comments: false },
};

/** A module, because the library that it loads is one. */
const embeddedWorker = {
  ...shared,
  input: "src/models/embedded/worker.ts",
  output: { file: "dist/embedded.mjs", format: "esm" },
};

export const buildBundles = () => build([command, sdk, embeddedWorker]);
