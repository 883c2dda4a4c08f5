// What the user's settings for a model come to, whatever the wire format.
import type { ModelRequest } from "../api/model.ts";
import type { Model, ThinkingLevel } from "../protocol/models.ts";

export type Fields = Record<string, unknown>;
export type ByLevel<Value> = Partial<Record<ThinkingLevel, Value>>;

/** Every row that matches applies, and later ones win. A host's row may be for only some of its models. */
export type QuirkTable<Quirks> = [name: RegExp, quirks: Partial<Quirks>, ids?: RegExp][];

/** The usual quirks, then those of the model's id, those of its host, and the user's `compat`. */
export function quirksFrom<Quirks extends object>(
  usual: Quirks,
  byModelId: QuirkTable<Quirks>,
  byHost: QuirkTable<Quirks> = [],
): (model: Model) => Quirks {
  return ({ id, baseUrl, compat }) => {
    const matching = (table: QuirkTable<Quirks>, name: string): Partial<Quirks>[] =>
      table.filter(([pattern, , ids]) => pattern.test(name) && (!ids || ids.test(id))).map(([, quirks]) => quirks);
    return Object.assign({}, usual, ...matching(byModelId, id), ...matching(byHost, new URL(baseUrl).host), compat);
  };
}

const CAP_FIELDS = ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "num_predict"];
const OWN_FIELDS = ["model", "messages", "input", "system", "instructions", "tools"];

/** The output cap is what fits the window, so one among the user's `samplingParams` may only lower it. */
export function samplingOf({ model, thinkingLevel, maxTokens }: ModelRequest): { params: Fields; cap: number } {
  const byLevel = model.compat?.samplingParamsByThinkingLevel as ByLevel<Fields> | undefined;
  const params: Fields = {};
  let cap = maxTokens;
  for (const [name, value] of Object.entries({ ...model.samplingParams, ...byLevel?.[thinkingLevel] })) {
    if (CAP_FIELDS.includes(name)) cap = Number(value) > 0 ? Math.min(cap, Number(value)) : cap;
    else if (!OWN_FIELDS.includes(name)) params[name] = value;
  }
  return { params, cap };
}

const BUDGETS: ByLevel<number> = { minimal: 1024, low: 2048, medium: 8192 };
const TOP_BUDGET = 16_384;
/** Thinking and the answer share the output cap. */
const MAX_BUDGET_SHARE = 0.75;

export function thinkingBudget(level: ThinkingLevel, cap: number): number {
  return Math.min(BUDGETS[level] ?? TOP_BUDGET, Math.floor(cap * MAX_BUDGET_SHARE));
}

/** The server's word for the level: the user's, or else the usual one, or else the level's own name. */
export function effortOf({ model, thinkingLevel }: ModelRequest, usual: ByLevel<string>): string {
  return model.thinkingLevelMap?.[thinkingLevel] ?? usual[thinkingLevel] ?? thinkingLevel;
}
