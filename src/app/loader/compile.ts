// Turns a TypeScript or JavaScript module into the body of an async function, line for line, and keeps the result.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import packageJson from "../../../package.json" with { type: "json" };
import { lazy } from "../../api/lazy.ts";
import { tagOf } from "../../config/tag.ts";

interface Compiled {
  version: string;
  file: string;
  /** Kept whole and compared, since neither a file's size nor its time tells of every edit. */
  source: string;
  code: string;
}

const { version } = packageJson;

export const compiler = lazy(async () =>
  (await import("jiti/static")).createJiti(import.meta.filename, { fsCache: false, interopDefault: false }),
);

function cachedIn(entry: string): Compiled | undefined {
  try {
    return JSON.parse(readFileSync(entry, "utf8")) as Compiled;
  } catch {
    return undefined;
  }
}

/** The cache is code, so `folder` must be where no command can write. */
export async function compile(file: string, source: string, folder: string): Promise<string> {
  const entry = join(folder, `${basename(file)}-${tagOf(file)}.json`);
  const cached = cachedIn(entry);
  if (cached?.version === version && cached.file === file && cached.source === source) return cached.code;

  const code = (await compiler()).transform({ filename: file, source, ts: /\.[cm]?ts$/.test(file), async: true });
  const [, fault] = /^exports\.__JITI_ERROR__ = (.*)$/s.exec(code) ?? [];
  if (fault) {
    const { line, message } = JSON.parse(fault) as { line: number; message: string };
    throw Object.assign(new SyntaxError(message.trim()), { stack: `    at ${file}:${line}:0` });
  }
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${entry}.${process.pid}`, JSON.stringify({ version, file, source, code } satisfies Compiled));
    renameSync(`${entry}.${process.pid}`, entry);
  } catch {
    // The next launch compiles it again.
  }
  return code;
}
