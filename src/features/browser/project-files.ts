import { join } from "node:path";
import type { Doorkeeper } from "../../api/browser.ts";
import type { Environment } from "../../api/environment.ts";
import { fileAt } from "./address.ts";

export const MOST_FILE_MB = 48;

/** Serves the project as a site. `denial` says why the model may not read a file, if it may not. */
export async function serveFile(
  path: string,
  env: Environment,
  denial: (file: string) => Promise<string | undefined>,
): ReturnType<Doorkeeper["file"]> {
  const file = fileAt(path.endsWith("/") ? join(path, "index.html") : path, env);
  const refusal = file ? await denial(file) : "That is outside the project.";
  if (!file || refusal) return { status: 403, body: refusal! };
  const facts = await env.files.stat(file);
  if (facts?.kind === "folder")
    return { status: 302, body: "", location: `./${encodeURIComponent(path.split("/").at(-1)!)}/` };
  if (facts?.kind !== "file") return { status: 404, body: `There is no file ${file}.` };
  if (facts.size > MOST_FILE_MB * 2 ** 20) return { status: 413, body: `${file} is over ${MOST_FILE_MB} MB.` };
  return { status: 200, body: await env.files.read(file), name: file };
}
