import { ModelError, type ModelRequest } from "../../api/model.ts";
import { type Fields, thinkingBudget } from "../options.ts";
import type { Quirks } from "./quirks.ts";

interface Thinking {
  enabled: boolean;
  /** The server's word for the level. */
  effort?: string;
  budget?: number;
}

const templateSwitch = ({ enabled }: Thinking): Fields => ({
  chat_template_kwargs: { enable_thinking: enabled, preserve_thinking: true },
});
const typeSwitch = ({ enabled }: Thinking): Fields => ({ thinking: { type: enabled ? "enabled" : "disabled" } });

/** By `compat.thinkingFormat`. `effort` is the `reasoning_effort` field, or nothing if the server has none. */
const FORMATS: Record<string, (thinking: Thinking, effort: Fields, quirks: Quirks) => Fields> = {
  openai: (_, effort) => effort,
  "self-hosted": (thinking, effort) => ({ ...templateSwitch(thinking), ...effort }),
  "qwen-chat-template": templateSwitch,
  qwen: ({ enabled }, effort) => ({ enable_thinking: enabled, ...effort }),
  deepseek: (thinking, effort) => ({ ...typeSwitch(thinking), ...effort }),
  "ant-ling": (thinking, effort) => ({ ...typeSwitch(thinking), ...effort }),
  zai: (thinking, effort) =>
    thinking.enabled ? { thinking: { type: "enabled", clear_thinking: false }, ...effort } : typeSwitch(thinking),
  openrouter: ({ effort = "none" }) => ({ reasoning: { effort } }),
  together: ({ enabled }, effort) => ({ reasoning: { enabled }, ...effort }),
  "string-thinking": ({ effort = "none" }) => ({ thinking: effort }),
  "chat-template": (thinking, _, quirks) => ({ chat_template_kwargs: filled(quirks.chatTemplateKwargs, thinking) }),
  baseten: (thinking, effort, quirks) => ({ chat_template_args: filled(quirks.chatTemplateArgs, thinking), ...effort }),
};

/** The fields of the request that turn thinking on or off. */
export function thinkingFields({ model, thinkingLevel, maxTokens }: ModelRequest, quirks: Quirks): Fields {
  const enabled = thinkingLevel !== "off";
  const mapped = model.thinkingLevelMap?.[thinkingLevel];
  if (!model.reasoning || (!enabled && mapped === null)) return {};
  const format = FORMATS[quirks.thinkingFormat];
  if (!format) {
    const known = Object.keys(FORMATS).join(", ");
    const message = `compat.thinkingFormat "${quirks.thinkingFormat}" in models.json must be one of: ${known}.`;
    throw new ModelError(message, { kind: "refused" });
  }
  const effort = mapped ?? quirks.efforts[thinkingLevel] ?? (enabled ? thinkingLevel : undefined);
  const budget = enabled ? thinkingBudget(thinkingLevel, maxTokens) : undefined;
  const budgetField =
    quirks.thinkingTokenBudgetField ?? (quirks.supportsThinkingTokenBudget && "thinking_token_budget");
  return {
    ...format({ enabled, effort, budget }, quirks.supportsReasoningEffort ? { reasoning_effort: effort } : {}, quirks),
    ...(budgetField && { [budgetField]: budget }),
  };
}

/** Replaces values such as `{"$var": "thinking.enabled"}`. */
function filled(template: Fields | undefined, thinking: Thinking): Fields | undefined {
  const fill = (value: unknown): unknown => {
    const { $var, omitWhenOff } = Object(value) as { $var?: unknown; omitWhenOff?: boolean };
    if (typeof $var !== "string") return value;
    return omitWhenOff && !thinking.enabled ? undefined : thinking[$var.replace("thinking.", "") as keyof Thinking];
  };
  return template && Object.fromEntries(Object.entries(template).map(([name, value]) => [name, fill(value)]));
}
