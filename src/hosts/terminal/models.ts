import { type Model, modelName } from "../../protocol/models.ts";
import { mark, muted } from "./paint.ts";
import { pick } from "./picker.ts";
import type { Settings } from "../../protocol/settings.ts";
import { count, line } from "./text.ts";
import type { Ui } from "./ui.ts";
import { known, t } from "./words.ts";

const use = (ui: Ui, { provider, id }: Model): Promise<unknown> =>
  ui.connection.send({ type: "set_model", provider, modelId: id });

async function modelsOf(ui: Ui): Promise<{ models: Model[]; current: number }> {
  const { models } = await ui.connection.send({ type: "get_available_models" });
  const { model } = ui.view;
  return { models, current: models.findIndex((each) => model && modelName(each) === modelName(model)) };
}

export async function save(ui: Ui, values: Settings): Promise<void> {
  await (await ui.surroundings.machine()).saveSettings(values);
  Object.assign(ui.settings, values);
  ui.flash(t("Saved"));
}

export async function chooseModel(ui: Ui, query = ""): Promise<unknown> {
  const { models, current } = await modelsOf(ui);
  const named = models.filter((model) => model.id === query || modelName(model) === query);
  if (named.length === 1) return use(ui, named[0]!);
  const rows = models.map((model, index) => ({
    value: model,
    label: `${line(model.id)}${index === current ? ` ${mark("active")}` : ""}`,
    aside: muted(
      t("{provider} · {tokens} window", { provider: line(model.provider), tokens: count(model.contextWindow) }),
    ),
  }));
  const picked = await pick(ui.screen, {
    title: t("Model"),
    rows: () => rows,
    selected: query ? 0 : Math.max(0, current),
    search: { query },
    keys: [["app.models.save", t("make the default")]],
  });
  if (!picked?.value) return;
  await use(ui, picked.value);
  if (picked.key) await save(ui, { defaultProvider: picked.value.provider, defaultModel: picked.value.id });
}

export async function cycleModelBack(ui: Ui): Promise<unknown> {
  const { models, current } = await modelsOf(ui);
  return models.length > 1 ? use(ui, models.at(current - 1)!) : ui.flash(t("There is no other model."));
}

export async function chooseThinking(ui: Ui, wanted = ""): Promise<void> {
  const { levels } = await ui.connection.send({ type: "get_available_thinking_levels" });
  const named = levels.find((level) => level === wanted);
  const picked = named
    ? { value: named, key: undefined }
    : await pick(ui.screen, {
        title: t("Thinking level"),
        rows: () => levels.map((level) => ({ value: level, label: known(level) })),
        selected: levels.indexOf(ui.view.thinkingLevel),
        keys: [["app.thinking.save", t("make the default")]],
      });
  if (!picked?.value) return;
  await ui.connection.send({ type: "set_thinking_level", level: picked.value });
  if (picked.key) await save(ui, { defaultThinkingLevel: picked.value });
}
