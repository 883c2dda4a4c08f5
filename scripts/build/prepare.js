// npm runs this before it packs Cairn, and when it installs Cairn from a git address, where nothing is built yet.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const { npm_command: command, npm_config_local_prefix: project } = process.env;

// It also runs after every install in a checkout, where building is a step of its own.
if (command === "pack" || command === "publish" || project !== process.cwd()) {
  // `npm install --global` hands its flag down, and so npm left the build's tools out.
  if (!existsSync("node_modules/rolldown"))
    execSync("npm ci --include=dev --global=false --ignore-scripts", { stdio: ["ignore", 2, 2] });
  await import("./index.js");
}
