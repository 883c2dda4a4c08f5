// Keeps V8's compiled code between launches. Node's own cache needs Node 22, and holds no function that is compiled on
// its first call, which is nearly all of them. This one is taken at exit, and saves a sixth of a launch.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { dirname, sep } from "node:path";
import { Script } from "node:vm";

/** A launch this long has compiled more than the cache holds, and won't notice the time that saving takes. */
const REFRESH_AFTER_SECONDS = 3;

function readCache(path: string, stamp: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(path);
    return stored.subarray(0, stamp.length).equals(stamp) ? stored.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(path: string, stamp: Buffer, script: Script): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, Buffer.concat([stamp, script.createCachedData()]));
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // The next launch compiles from source.
  }
}

/** Covers the chunks in `cli/` beside `entry`. The cache is code, so `folder` must be where no command can write. */
export function cacheCode(entry: NodeJS.Module, folder: string): void {
  const chunks = `${entry.path}${sep}cli`;
  const requireAsUsual = createRequire(chunks + sep);
  const { extensions, cache } = requireAsUsual;
  const loadAsUsual = extensions[".js"]!;
  const savers: (() => void)[] = [];
  process.on("exit", () => savers.forEach((save) => save()));

  /** Node's search for a file takes longer than running most chunks does. */
  function requireChunk(id: string): unknown {
    if (id === "../cairn.cjs") return entry.exports;
    if (!id.startsWith("./")) return requireAsUsual(id);
    const filename = chunks + sep + id.slice(2);
    if (cache[filename]) return cache[filename].exports;
    const module = (cache[filename] = Object.assign(new Module(filename), { filename }));
    try {
      load(module, filename);
    } catch (error) {
      delete cache[filename];
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  function load(module: NodeJS.Module, file: string): void {
    const source = file.startsWith(chunks + sep) ? readFileSync(file, "utf8") : undefined;
    if (source === undefined) return void loadAsUsual(module, file);
    const path = `${folder}${file.slice(chunks.length)}-${process.version}`;
    // V8 itself compares only the length of the source. Padded, because it wants its data aligned.
    const { size, ino, ctimeMs } = statSync(file);
    const stamp = Buffer.from(`${size} ${ino} ${ctimeMs}`.padEnd(64));
    const cachedData = readCache(path, stamp);
    // A cached script can't use `import()`.
    if (!cachedData && /\bimport\(/.test(source)) return void loadAsUsual(module, file);
    const script = new Script(`(function(exports,require,module,__filename,__dirname){${source}\n})`, {
      filename: file,
      cachedData,
    });
    const isMissing = !cachedData || script.cachedDataRejected;
    savers.push(() => (isMissing || process.uptime() > REFRESH_AFTER_SECONDS) && writeCache(path, stamp, script));
    (script.runInThisContext() as (...args: unknown[]) => void)(module.exports, requireChunk, module, file, chunks);
  }
  extensions[".cjs"] = load;
  entry.require = (id: string) => requireChunk(id.replace("./cli/", "./"));
}
