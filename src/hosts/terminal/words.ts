import { filled } from "../../view/i18n/translate.ts";
import type * as Chinese from "./zh.ts";

/** English is the key, so a phrase without a translation is a type error. */
export type Phrase = keyof typeof Chinese.PHRASES;

let chinese: typeof Chinese | undefined;

export async function speakChinese(): Promise<void> {
  chinese = await import("./zh.ts");
}

export const t = (phrase: Phrase, values: Record<string, string | number> = {}): string =>
  filled(chinese?.PHRASES[phrase] ?? phrase, values);

/** For words that a session sends in English. */
export const known = (text: string): string => chinese?.inChinese(text) ?? text;
