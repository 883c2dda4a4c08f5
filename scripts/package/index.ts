// `npm run package [-- target …]`: portable archives in release/, each with its own Node.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import packageJson from "../../package.json" with { type: "json" };
import { messageOf } from "../../src/protocol/outcome.ts";
import { stage, type Target, TARGETS } from "./stage.ts";

const RELEASE = "release";

/** Each makes the archive `file` of `folder`, both in release/. */
const PACKERS: Record<Target["formats"][number], (file: string, folder: string) => void> = {
  zip(file, folder) {
    const paths = readdirSync(join(RELEASE, folder), { recursive: true, encoding: "utf8" })
      .map((path) => `${folder}/${path.replaceAll("\\", "/")}`)
      .filter((path) => statSync(join(RELEASE, path)).isFile());
    const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(RELEASE, path))]));
    writeFileSync(join(RELEASE, file), zipSync(files, { level: 9 }));
  },
  "7z"(file, folder) {
    const program = ["7zz", "7z", "7za"].find((name) => !spawnSync(name).error);
    if (!program) throw new Error("7-Zip is not on the PATH. Debian's package is 7zip, and Homebrew's is sevenzip.");
    execFileSync(program, ["a", "-mx=7", file, folder], { cwd: RELEASE, stdio: ["ignore", "ignore", "inherit"] });
  },
  "tar.gz"(file, folder) {
    if (process.platform === "win32") throw new Error("Windows can't mark the launchers as programs.");
    // Else macOS adds a file of attributes beside each.
    execFileSync("tar", ["-czf", file, folder], { cwd: RELEASE, env: { ...process.env, COPYFILE_DISABLE: "1" } });
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown) {
  console.error(`There is no target "${unknown}". Choose from ${Object.keys(TARGETS).join(", ")}.`);
  process.exit(2);
}

for (const name of names) {
  const folder = `cairn-${packageJson.version}-${name}`;
  stage(join(RELEASE, folder), TARGETS[name]!);
  for (const format of TARGETS[name]!.formats) {
    const file = `${folder}.${format}`;
    const path = join(RELEASE, file);
    for (const old of [path, `${path}.sha256`]) rmSync(old, { force: true });
    try {
      PACKERS[format](file, folder);
      const bytes = readFileSync(path);
      writeFileSync(`${path}.sha256`, `${createHash("sha256").update(bytes).digest("hex")}  ${file}\n`);
      console.log(`${path}  ${(bytes.length / 1e6).toFixed(1)} MB`);
    } catch (error) {
      console.error(`${path} was not made: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
  rmSync(join(RELEASE, folder), { recursive: true });
}
