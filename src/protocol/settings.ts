import type { Static } from "typebox";
import { THINKING_LEVELS } from "./models.ts";
import { LEVELS, RULE, RULE_FORMS } from "./permissions.ts";
import { Type } from "./type.ts";

const text = Type.Optional(Type.String());
const flag = Type.Optional(Type.Boolean());
const count = Type.Optional(Type.Integer({ minimum: 0 }));
const amount = Type.Optional(Type.Number({ exclusiveMinimum: 0 }));
const texts = Type.Optional(Type.Array(Type.String()));
const thinkingLevel = Type.Enum(THINKING_LEVELS);
const queueMode = Type.Optional(Type.Enum(["all", "one-at-a-time"]));
const rules = Type.Optional(Type.Array(Type.String({ pattern: RULE.source, description: RULE_FORMS })));
const resources = { extensions: texts, skills: texts, prompts: texts, themes: texts };
const PACKAGE_ENTRY = Type.Union([Type.String(), Type.Object({ source: Type.String(), ...resources })]);
const compactionSizes = { reserveTokens: count, keepRecentTokens: count };

/** `settings.json`. Keys that it doesn't name are kept, for extensions. */
export const SETTINGS_SCHEMA = Type.Object({
  defaultProvider: text,
  defaultModel: text,
  defaultThinkingLevel: Type.Optional(thinkingLevel),
  modelThinkingLevels: Type.Optional(Type.Record(Type.String(), thinkingLevel)),
  enabledModels: texts,
  defaultTools: texts,
  steeringMode: queueMode,
  followUpMode: queueMode,
  sessionDir: text,
  ...resources,
  packages: Type.Optional(Type.Array(PACKAGE_ENTRY)),
  enableSkillCommands: flag,
  compaction: Type.Optional(
    Type.Object({
      enabled: flag,
      ...compactionSizes,
      modelOverrides: Type.Optional(Type.Record(Type.String(), Type.Object(compactionSizes))),
    }),
  ),
  retry: Type.Optional(Type.Object({ enabled: flag, maxRetries: count, baseDelayMs: count, maxAgentDelayMs: count })),
  permissions: Type.Optional(
    Type.Object(
      { level: Type.Optional(Type.Enum(LEVELS)), allow: rules, ask: rules, deny: rules },
      { additionalProperties: false },
    ),
  ),
  reviewModel: text,
  subagentModel: text,
  concurrency: Type.Optional(Type.Record(Type.String(), Type.Integer({ minimum: 1 }))),
  httpProxy: text,
  browserPath: text,
  shellPath: text,
  shellCommandPrefix: text,
  budget: Type.Optional(Type.Object({ steps: amount, tokens: amount, minutes: amount })),
  checkTimeoutSeconds: amount,
  notifyCommand: text,
  theme: text,
  tuiMode: Type.Optional(Type.Enum(["fullscreen", "regular"])),
  hideThinkingBlock: flag,
  externalEditor: text,
  doubleEscapeAction: Type.Optional(Type.Enum(["tree", "fork", "none"])),
});

export type PackageEntry = Static<typeof PACKAGE_ENTRY>;
export type Settings = Static<typeof SETTINGS_SCHEMA>;
