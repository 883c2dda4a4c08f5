// The bundles carry other people's code without its comments, so its licences ship beside them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The folders of the packages that these chunks were made from. */
export function packagesIn(chunks) {
  const modules = chunks.flatMap((chunk) => chunk.moduleIds ?? []).map((id) => id.replaceAll("\\", "/"));
  return [...new Set(modules.flatMap((id) => /^[^\0]*\/node_modules\/(@[^/]+\/)?[^./][^/]*/.exec(id)?.[0] ?? []))];
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice|third.?party)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, and states no licence.`);
  const stated = `The package holds no licence text. It names ${license}${author ? `, and ${author.name ?? author} as its author` : ""}.`;
  return `${"=".repeat(80)}\n${name} ${version} (${license ?? "see below"})\n\n${texts.join("\n\n") || stated}\n`;
}

export function writeLicences(folders) {
  const notices = new Set(folders.map(noticeOf).sort());
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", ["Cairn bundles code from these packages.\n", ...notices].join("\n"));
}
