// npm runs this before it packs Cairn, and when it installs Cairn from a git address, where nothing is built yet.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { env } = process;
const isPacking = ["pack", "publish"].includes(env.npm_command) || env.npm_config_local_prefix !== process.cwd();

/**
 * For a git address, npm first runs an install of its own in a temporary clone, and hands `--global` down to it. That
 * puts a link to the clone where the package is about to be unpacked, and the clone is then deleted.
 */
function takeBackLinkToClone() {
  const folder = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const link = join(env.npm_config_global_prefix, folder, env.npm_package_name);
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(link) !== process.cwd()) return;
  unlinkSync(link);
  mkdirSync(link);
}

// It also runs after every install in a checkout, where building is a step of its own.
if (isPacking) {
  // For the same reason, the build's tools may have been left out.
  if (!existsSync("node_modules/rolldown"))
    execSync("npm ci --include=dev --global=false --ignore-scripts", { stdio: ["ignore", 2, 2] });
  await import("./index.js");
} else if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === "true") takeBackLinkToClone();
