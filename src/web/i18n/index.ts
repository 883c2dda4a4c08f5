import { computed, watchEffect } from "vue";
import { filled, translator } from "../../view/i18n/translate.ts";
import { ZH_SESSION } from "../../view/i18n/zh-session.ts";
import { ZH } from "../../view/i18n/zh.ts";
import { stored } from "../state/stored.ts";

/** English is the key, so a phrase without a translation is a type error. */
export type Phrase = keyof typeof ZH;

export const language = stored<"en" | "zh-CN">("language", navigator.language.startsWith("zh") ? "zh-CN" : "en");
watchEffect(() => (document.documentElement.lang = language.value));

export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  return filled(language.value === "en" ? phrase : ZH[phrase], values);
}

const inChinese = translator(ZH, ZH_SESSION);

/** For words that a session sends in English. Those that aren't known stay as they are. */
export function known(text: string): string {
  return language.value === "en" ? text : inChinese(text);
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
export const tokenCount = (tokens: number): string => compact.format(tokens).replace("K", "k");

const dates = computed(() => new Intl.DateTimeFormat(language.value, { month: "short", day: "numeric" }));

export function age(at: number, now: number): string {
  const minutes = Math.floor((now - at) / 60_000);
  if (minutes < 1) return t("now");
  if (minutes < 60) return t("{n}m", { n: minutes });
  return minutes < 24 * 60 ? t("{n}h", { n: Math.floor(minutes / 60) }) : dates.value.format(at);
}
