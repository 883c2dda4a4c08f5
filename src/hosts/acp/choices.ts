// What the editor's pickers offer: the permission level, the model and how much it thinks.
import type { SessionConfigOption, SessionModeState } from "@agentclientprotocol/sdk";
import { type Model, modelName, thinkingLevelsOf } from "../../protocol/models.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { type Level, LEVELS } from "../../protocol/permissions.ts";
import type { View } from "../../protocol/view.ts";

const MODES: Record<Level, { name: string; description: string }> = {
  ask: { name: "Ask", description: "Confirm each change" },
  auto: { name: "Auto", description: "Confirm only what the sandbox doesn't contain" },
  full: { name: "Full", description: "Confirm nothing" },
};

export function modesOf({ permissions }: View): SessionModeState | undefined {
  return (
    permissions && { currentModeId: permissions.level, availableModes: LEVELS.map((id) => ({ id, ...MODES[id] })) }
  );
}

/** The level is among them, because an editor that knows these options passes over the modes. */
export function configOptionsOf({ permissions, model, thinkingLevel }: View, models: Model[]): SessionConfigOption[] {
  const options: SessionConfigOption[] = [];
  const add = (id: string, name: string, currentValue: string, values: { value: string; name: string }[]): void =>
    void options.push({ type: "select", id, category: id, name, currentValue, options: values });
  const named = (value: string): { value: string; name: string } => ({ value, name: value });
  if (permissions)
    add(
      "mode",
      "Permissions",
      permissions.level,
      LEVELS.map((value) => ({ value, ...MODES[value] })),
    );
  if (model) add("model", "Model", modelName(model), [...new Set([...models, model].map(modelName))].map(named));
  if (model?.reasoning) add("thought_level", "Thinking", thinkingLevel, thinkingLevelsOf(model).map(named));
  return options;
}

export function commandFor(id: string, value: unknown, models: Model[]): { type: string } & Record<string, unknown> {
  if (id === "mode") return { type: "set_permissions", level: value };
  if (id === "thought_level") return { type: "set_thinking_level", level: value };
  if (id !== "model") throw new UsageError(`There is no option "${id}".`);
  const model = models.find((known) => modelName(known) === value);
  if (!model) throw new UsageError(`Model not found: ${String(value)}`);
  return { type: "set_model", provider: model.provider, modelId: model.id };
}
