// The file tools on real files, without the kernel around them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createFiles } from "../../src/system/files.ts";
import { fileTools } from "../../src/tools/file-tools.ts";
import { type FileTree, scratchFolder } from "./scratch.ts";

export function fileToolsIn(tree: FileTree = {}) {
  const cwd = scratchFolder(tree);
  const tools: Record<string, any> = {};
  const entries: object[] = [];
  const observers: Record<string, (event: object) => void> = {};
  const cairn: any = {
    env: { cwd, files: createFiles(cwd) },
    session: { entries: () => entries },
    on: (type: string, observer: any) => (observers[type] = observer),
    addTool: (tool: any) => (tools[tool.name] = tool),
  };
  void fileTools.setup(cairn);

  async function run(name: string, args: object, context: object = {}) {
    const usual = { model: { input: ["text"] }, signal: new AbortController().signal };
    const result = await tools[name].execute(args, { ...usual, effects: tools[name].effects(args), ...context });
    const message = { role: "toolResult", ...result };
    entries.push({ type: "message", message });
    observers.message_end!({ message });
    return { ...result, text: result.content[0].text as string };
  }

  return {
    cwd,
    tools,
    run,
    edit: (path: string, oldText: string, newText: string) => run("edit", { path, edits: [{ oldText, newText }] }),
    bytes: (name: string) => readFileSync(join(cwd, name)),
    text: (name: string) => readFileSync(join(cwd, name), "utf8"),
  };
}
