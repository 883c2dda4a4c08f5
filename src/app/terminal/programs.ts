// The user's own programs that the terminal UI calls on: an editor, and those that reach the clipboard.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ONLY_FROM_PATH } from "../../api/host-programs.ts";
import { readTextFile } from "../../config/json-file.ts";
import type { ImageBlock } from "../../protocol/messages.ts";
import { builtInPowerShell } from "../../system/shell/program.ts";
import { attachmentOf } from "../attachment.ts";

const { platform, env } = process;
const CLIPBOARD_MS = 5000;

export async function editOutside(text: string, chosen: string | undefined): Promise<string> {
  const editor = chosen || env.VISUAL || env.EDITOR || (platform === "win32" ? "notepad" : "nano");
  const folder = mkdtempSync(join(tmpdir(), "cairn-"));
  const file = join(folder, "prompt.md");
  // A Ctrl-C in the editor is the editor's.
  const onInterrupt = process.listeners("SIGINT");
  process.removeAllListeners("SIGINT").on("SIGINT", () => {});
  try {
    writeFileSync(file, text);
    const command = `${editor} ${platform === "win32" ? '"%CAIRN_FILE%"' : '"$CAIRN_FILE"'}`;
    const child = spawn(command, {
      shell: true,
      stdio: "inherit",
      env: { ...env, ...ONLY_FROM_PATH, CAIRN_FILE: file },
    });
    const [code, signal] = (await once(child, "exit")) as [number | null, string | null];
    if (code !== 0)
      throw new Error(`${editor} ended with ${signal ?? `exit code ${code}`}. To use another editor, set $EDITOR.`);
    return ((await readTextFile(file)) ?? text).trimEnd();
  } finally {
    process.removeAllListeners("SIGINT");
    for (const listener of onInterrupt) process.on("SIGINT", listener);
    rmSync(folder, { recursive: true, force: true });
  }
}

type Command = [program: string, ...args: string[]];
type Clipboard = Record<"copy" | "text" | "image", Command>;

const powershell = (script: string): Command => [
  platform === "win32" ? builtInPowerShell(env) : "powershell.exe",
  "-NoProfile",
  "-Command",
  `[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); ${script}`,
];

function clipboard(): Clipboard | undefined {
  // Over SSH, the clipboard that the user means is the terminal's.
  if (env.SSH_CONNECTION) return undefined;
  if (platform === "darwin") return { copy: ["pbcopy"], text: ["pbpaste"], image: ["pngpaste", "-"] };
  if (platform === "win32" || env.WSL_DISTRO_NAME)
    return {
      copy: powershell("Set-Clipboard ([Console]::In.ReadToEnd())"),
      text: powershell("[Console]::Write((Get-Clipboard -Raw))"),
      image: powershell(
        "$i = Get-Clipboard -Format Image; if ($i) { $m = [IO.MemoryStream]::new(); $i.Save($m, 'Png'); $m.WriteTo([Console]::OpenStandardOutput()) }",
      ),
    };
  if (env.WAYLAND_DISPLAY)
    return { copy: ["wl-copy"], text: ["wl-paste", "-n", "-t", "text"], image: ["wl-paste", "-t", "image/png"] };
  const xclip: Command = ["xclip", "-selection", "clipboard"];
  return env.DISPLAY ? { copy: xclip, text: [...xclip, "-o"], image: [...xclip, "-o", "-t", "image/png"] } : undefined;
}

export async function copy(text: string): Promise<boolean> {
  const [program, ...args] = clipboard()?.copy ?? [];
  if (!program) return false;
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], timeout: CLIPBOARD_MS, windowsHide: true });
  child.stdin.on("error", () => {}).end(text);
  return once(child, "exit").then(
    ([code]) => code === 0,
    () => false,
  );
}

function outputOf([program, ...args]: Command): Promise<Buffer | undefined> {
  const options = { encoding: "buffer", timeout: CLIPBOARD_MS, maxBuffer: 2 ** 26, windowsHide: true } as const;
  return new Promise((resolve) =>
    execFile(program, args, options, (error, output) =>
      resolve(error || output.length === 0 ? undefined : output),
    ).stdin?.end(),
  );
}

export async function paste(): Promise<ImageBlock | string | undefined> {
  const programs = clipboard();
  const bytes = programs && ((await outputOf(programs.image)) ?? (await outputOf(programs.text)));
  const pasted = bytes && (await attachmentOf("What is on the clipboard", bytes));
  return pasted?.type === "image" ? { type: "image", data: pasted.data, mimeType: pasted.mimeType } : pasted?.text;
}
