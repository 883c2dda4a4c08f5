import packageJson from "../../package.json" with { type: "json" };
import { loadModels } from "../config/models-file.ts";
import { loadSettings } from "../config/settings.ts";
import { modelName } from "../protocol/models.ts";
import { UsageError } from "../protocol/outcome.ts";
import { additionsFor } from "./additions.ts";
import type { Flags } from "./flags.ts";
import type { Launch } from "./options.ts";
import { sessionDirOf, Sessions } from "./sessions.ts";

async function modelList(launch: Launch, search: string = ""): Promise<string> {
  const { extensions } = await additionsFor(launch, await loadSettings(launch.home, launch.cwd, launch.approve));
  const all = (await loadModels(launch.home, extensions)).map(({ model }) => model);
  if (all.length === 0) throw new UsageError("No model is configured. Run cairn setup.");
  const models = all.filter((model) =>
    `${modelName(model)} ${model.name}`.toLowerCase().includes(search.toLowerCase()),
  );
  const width = Math.max(0, ...models.map((model) => modelName(model).length));
  const rows = models.map((model) => {
    const abilities = [model.reasoning ? "thinking" : [], model.input.includes("image") ? "images" : []].flat();
    return [modelName(model).padEnd(width), `${model.contextWindow} tokens`, ...abilities].join("  ");
  });
  return rows.length > 0 ? `${rows.join("\n")}\n` : `No model matches "${search}".\n`;
}

/** What the flags that start no session print. */
export async function inform(flags: Flags, [word]: string[], launch: Launch): Promise<string> {
  if (flags.version) return `${packageJson.version}\n`;
  if (flags.export === undefined) return modelList(launch, word);
  const { exportHtml, recordOfFile } = await import("./export.ts");
  const file = new Sessions(launch, await sessionDirOf(launch)).find(flags.export);
  return `${await exportHtml(recordOfFile(file), launch.cwd, word)}\n`;
}
