/** The terminal's own words. */
export function t(phrase: string, values: Record<string, string | number> = {}): string {
  return phrase.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

/** For words that a session sends in English. */
export const known = (text: string): string => text;
