/** Tells apart files that are named after the same word. It is no defence, so it needn't cost the loading of node:crypto. */
export function tagOf(text: string): string {
  let tag = 0;
  for (let index = 0; index < text.length; index++) tag = (Math.imul(tag, 31) + text.charCodeAt(index)) >>> 0;
  return tag.toString(36);
}
