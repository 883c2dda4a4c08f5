export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The first few items, and then one that counts the rest. */
export function abridged(items: readonly string[], most: number): string[] {
  return [...items.slice(0, most), ...(items.length > most ? [`and ${items.length - most} more`] : [])];
}
