import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];

export function chromiumPath(): string {
  const folders = process.env.PATH!.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const path = process.env.CHROMIUM ?? names.flatMap((name) => folders.map((f) => join(f, name))).find(existsSync);
  if (!path) throw new Error("The page's tests need Chromium. Put it on PATH, or name it in $CHROMIUM.");
  return path;
}
