import type { Extension } from "../api/extension.ts";
import type { ConfiguredModel, Models } from "../api/model.ts";
import { loadModels } from "../config/models-file.ts";
import type { KernelParts } from "../core/kernel.ts";
import { createModels, learnWindow } from "../models/catalog.ts";
import { type Entry, loggedThinkingLevel, markOf } from "../protocol/entries.ts";
import {
  type Model,
  modelName,
  nearestThinkingLevel,
  THINKING_LEVELS,
  type ThinkingLevel,
} from "../protocol/models.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Launch } from "./options.ts";
import { fits } from "./patterns.ts";

/** Model ids may hold colons too, so a suffix is a level only if the whole names no model. */
function splitLevel(pattern: string, all: readonly Model[]): { pattern: string; level?: ThinkingLevel } {
  const level = THINKING_LEVELS.find((name) => pattern.endsWith(`:${name}`));
  const isWholeName = all.some((model) => model.id === pattern || modelName(model) === pattern);
  return level && !isWholeName ? { pattern: pattern.slice(0, -level.length - 1), level } : { pattern };
}

/** The models to cycle through, in the order of their patterns. Empty if none were chosen. */
export function scopedModels(models: Models, launch: Launch, settings: Settings): Model[] {
  const all = models.list();
  const matches = (launch.models ?? settings.enabledModels ?? []).flatMap((given) => {
    const { pattern } = splitLevel(given, all);
    const exact = all.filter((model) => fits(model.id, pattern) || fits(modelName(model), pattern));
    return exact.length > 0 ? exact : all.filter((model) => fits(modelName(model), `*${pattern}*`));
  });
  return [...new Set(matches)];
}

function lastModelOf(branch: readonly Entry[]): string | undefined {
  for (let index = branch.length - 1; index >= 0; index--) {
    const entry = branch[index]!;
    // A run may have died before its first reply.
    const accepted = markOf(entry, "cairn:accepted")?.model;
    if (accepted) return accepted;
    if (entry.type === "model_change") return `${entry.provider}/${entry.modelId}`;
    if (entry.type === "message" && entry.message.role === "assistant")
      return `${entry.message.provider}/${entry.message.model}`;
  }
  return undefined;
}

export type ModelChoice = Pick<KernelParts, "model" | "thinkingLevel"> & { warning?: string };

/** The flag wins, then the session's own model, then the settings, then the first that is configured. */
export function chooseModel(models: Models, launch: Launch, settings: Settings, branch: readonly Entry[]): ModelChoice {
  const all = models.list();
  const first = all[0]!;
  const asked = launch.model === undefined ? undefined : splitLevel(launch.model, all);
  const { defaultProvider, defaultModel } = settings;
  const usual = defaultModel && [defaultProvider, defaultModel].filter(Boolean).join("/");
  const lastUsed = lastModelOf(branch);
  const scoped = scopedModels(models, launch, settings);
  const model = asked
    ? models.find(asked.pattern)
    : (all.find((candidate) => modelName(candidate) === lastUsed) ??
      (launch.models ? scoped[0] : undefined) ??
      (usual ? models.find(usual) : (scoped[0] ?? first)));

  const wanted =
    launch.thinkingLevel ??
    asked?.level ??
    loggedThinkingLevel(branch) ??
    settings.modelThinkingLevels?.[modelName(model)] ??
    settings.defaultThinkingLevel ??
    "medium";
  const isReplaced = !asked && lastUsed !== undefined && lastUsed !== modelName(model);
  const warning = isReplaced
    ? `This session used ${lastUsed}, which is not configured. It goes on with ${modelName(model)}.`
    : undefined;
  return { model, thinkingLevel: nearestThinkingLevel(model, wanted), warning };
}

/** A server is asked only for what models.json leaves out: every model, or the chosen one's window. */
export async function modelsFor(
  launch: Launch,
  settings: Settings,
  branch: readonly Entry[],
  extensions: readonly Extension[],
): Promise<{ configured: ConfiguredModel[]; choice: ModelChoice }> {
  const configured = await loadModels(launch.home, extensions);
  if (configured.length > 0) {
    const choice = chooseModel(createModels(configured, {}), launch, settings, branch);
    const chosen = configured.find(({ model }) => model === choice.model);
    const isKeyed = [undefined, chosen?.model.provider].includes(launch.apiKeyProvider);
    await learnWindow(chosen, settings.httpProxy, isKeyed ? launch.apiKey : undefined);
    return { configured, choice };
  }
  const { findModels } = await import("./setup/unconfigured.ts");
  const { models, text } = await findModels(launch.home, launch.model !== undefined);
  if (models.length === 0) return { configured, choice: { model: { missing: text }, thinkingLevel: "off" } };
  const choice = chooseModel(createModels(models, {}), launch, { ...settings, defaultModel: undefined }, branch);
  return { configured: models, choice: { ...choice, warning: text } };
}
