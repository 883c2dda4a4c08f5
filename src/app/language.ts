import type { Language } from "../protocol/setup.ts";

/** From `LANG` and its kin, or from the settings of Windows. */
export const localLanguage = (): Language =>
  new Intl.Collator().resolvedOptions().locale.startsWith("zh") ? "zh" : "en";
