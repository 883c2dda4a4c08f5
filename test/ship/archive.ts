import { execFileSync, execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll } from "vitest";
import packageJson from "../../package.json" with { type: "json" };

/** Makes an archive before the file's tests, and unpacks it where the path has a space and Chinese in it. */
export function unpacked(target: string): { root: string; archive: string; scratch: string } {
  const name = `cairn-${packageJson.version}-${target}`;
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "cairn-archive-")));
  const cwd = join(scratch, "我的 工具");
  const archive = resolve("release", `${name}.${target.startsWith("windows") ? "zip" : "tar.gz"}`);
  beforeAll(() => {
    if (!process.env.CAIRN_TEST_PACKAGED) execSync(`npm run -s package -- ${target}`, { stdio: "inherit" });
    mkdirSync(cwd);
    if (archive.endsWith(".zip")) execFileSync("7z", ["x", archive], { cwd });
    else execFileSync("tar", ["-xzf", archive], { cwd });
  });
  afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  return { root: join(cwd, name), archive, scratch };
}
