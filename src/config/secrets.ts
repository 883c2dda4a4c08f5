import { ONLY_FROM_PATH } from "../api/host-programs.ts";
import { ModelError } from "../api/model.ts";
import { noteKey } from "./keys.ts";

const COMMAND_SECONDS = 60;
const REFERENCE = /\$(?:([$!])|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

/**
 * The value of a key or header: a literal with `$NAME` or `${NAME}` in it, or the output of a `!command`.
 * `place` names the setting in errors, which never quote the value. `env` comes before the environment.
 */
export async function resolveSecret(value: string, place: string, env: Record<string, string> = {}): Promise<string> {
  if (value.startsWith("!")) return outputOf(value.slice(1), place, env);
  const expand = (_: string, escaped?: string, braced?: string, bare?: string): string => {
    const name = braced ?? bare ?? "";
    const found = escaped ?? env[name] ?? process.env[name];
    if (found) return found;
    throw new ModelError(`Set the environment variable ${name}: ${place} needs it.`, { kind: "refused" });
  };
  return value.replace(REFERENCE, expand).trim();
}

async function outputOf(command: string, place: string, env: Record<string, string>): Promise<string> {
  const { exec } = await import("node:child_process");
  const options = {
    timeout: COMMAND_SECONDS * 1000,
    windowsHide: true,
    env: { ...process.env, ...ONLY_FROM_PATH, ...env },
  };
  return new Promise((resolve, reject) => {
    exec(command, options, (error, stdout) => {
      if (!error) noteKey(stdout.trim());
      if (!error && stdout.trim()) return resolve(stdout.trim());
      const failure = error?.killed ? `took over ${COMMAND_SECONDS} s` : `failed (${error?.code ?? error?.signal})`;
      reject(new ModelError(`The command for ${place} ${error ? failure : "printed nothing"}.`, { kind: "refused" }));
    }).stdin?.end();
  });
}

/** The value that resolves to exactly this text. */
export const literalSecret = (text: string): string => text.replace(/\$|^!/g, "$$$&");
