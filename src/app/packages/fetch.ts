// Brings a package into Cairn's home, through the user's own npm and git, so that their mirror and credentials apply.
import { exec, execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { readJsonFile } from "../../config/json-file.ts";
import { installFolderOf, type Source, sourceOf } from "../../config/resources/sources.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { Type } from "../../protocol/type.ts";

/** Through the shell, since npm is a script on Windows. No peer is installed: those are what Cairn provides. */
const NPM_INSTALL = "npm install --prefix . --omit=dev --legacy-peer-deps --no-audit --no-fund --loglevel=error";
const MANIFEST = Type.Object({ dependencies: Type.Optional(Type.Record(Type.String(), Type.String())) });

async function fill(cwd: string, source: Source & { type: "npm" | "git" }): Promise<void> {
  const options = { cwd, windowsHide: true, maxBuffer: 2 ** 26 };
  if (source.type === "npm") {
    const dependencies = { [source.name]: source.version ?? "latest" };
    writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, dependencies }));
  } else {
    await promisify(execFile)("git", ["clone", "--quiet", "--", source.url, "."], options);
    if (source.version) await promisify(execFile)("git", ["checkout", "--quiet", source.version, "--"], options);
  }
  const { dependencies = {} } = (await readJsonFile(join(cwd, "package.json"), MANIFEST)) ?? {};
  if (Object.keys(dependencies).length > 0) await promisify(exec)(NPM_INSTALL, options);
}

export const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

/** What was there stays until the new one is whole. `base` is the folder of the settings that name it. */
export async function fetchPackage(text: string, base: string, home: string): Promise<void> {
  const source = sourceOf(text, base);
  if (source.type === "folder") return;
  const folder = installFolderOf(source, base, home);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const staged = mkdtempSync(join(dirname(folder), "installing-"));
  try {
    await fill(staged, source);
    removeFolder(folder);
    renameSync(staged, folder);
  } catch (error) {
    const said = (error as { stderr?: string }).stderr || messageOf(error);
    throw new Error(`Cannot install ${text}: ${said.trim().slice(0, 600)}`);
  } finally {
    removeFolder(staged);
  }
}

export async function fetchUnlessThere(text: string, base: string, home: string): Promise<void> {
  const source = sourceOf(text, base);
  if (source.type !== "folder" && !existsSync(installFolderOf(source, base, home)))
    await fetchPackage(text, base, home);
}
