import { type Model, modelName } from "../../protocol/models.ts";
import { mark, muted } from "./paint.ts";
import { choose, pick } from "./picker.ts";
import type { Settings } from "../../protocol/settings.ts";
import { count, line } from "./text.ts";
import type { Ui } from "./ui.ts";
import { known, t } from "./words.ts";

const use = (ui: Ui, { provider, id }: Model): Promise<unknown> =>
  ui.connection.send({ type: "set_model", provider, modelId: id });

const modelsOf = async (ui: Ui): Promise<Model[]> =>
  (await ui.connection.send({ type: "get_available_models" })).models;

const placeOfCurrent = ({ view: { model } }: Ui, models: Model[]): number =>
  models.findIndex((each) => model && modelName(each) === modelName(model));

export async function save(ui: Ui, values: Settings): Promise<void> {
  await (await ui.surroundings.machine()).saveSettings(values);
  Object.assign(ui.settings, values);
  ui.flash(t("Saved"));
}

export async function chooseModel(ui: Ui, query = ""): Promise<unknown> {
  const models = await modelsOf(ui);
  const current = placeOfCurrent(ui, models);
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
  const scoped = (await ui.surroundings.machine()).scopedModels();
  const models = scoped.length > 0 ? scoped : await modelsOf(ui);
  const previous = models.at(Math.max(0, placeOfCurrent(ui, models)) - 1);
  return models.length > 1 ? use(ui, previous!) : ui.flash(t("There is no other model."));
}

/** Each Enter takes a model in or out, and is saved. With none ticked, all are cycled through. */
export async function chooseScopedModels(ui: Ui): Promise<void> {
  const [machine, names] = [await ui.surroundings.machine(), (await modelsOf(ui)).map(modelName)];
  for (let selected = 0; ;) {
    const chosen = machine.scopedModels().map(modelName);
    const rows = names.map((value) => ({ value, label: `[${chosen.includes(value) ? "x" : " "}] ${line(value)}` }));
    const name = await choose(ui.screen, t("Choose the models to cycle through"), rows, { selected, search: {} });
    if (name === undefined) return;
    selected = names.indexOf(name);
    await machine.saveScopedModels(chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name]);
  }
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
