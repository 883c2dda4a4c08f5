// A page's accessibility tree in few tokens: its text, and a ref on what can be acted on.

export type OutlineNode = string | ElementNode;

interface ElementNode extends Partial<Record<(typeof STATES)[number], boolean | "mixed">> {
  role: string;
  name?: string;
  text?: string;
  ref?: string;
  url?: string;
  placeholder?: string;
  cursor?: string;
  children?: OutlineNode[];
}

const STATES = ["checked", "disabled", "expanded", "pressed", "selected"] as const;
const CONTROL = /^(link|button|\w+box|radio|switch|slider|spinbutton|tab|option|menuitem\w*|treeitem)$/;
/** These only lay out what they hold. */
const PLAIN = /^(generic|paragraph|text|list|listitem|rowgroup|cell|gridcell|group|strong|emphasis|code|none)$/;
/** What these hold reads as one line, with this between its parts. */
const JOINTS: Record<string, string> = { paragraph: " ", listitem: " ", cell: " ", row: " | ", combobox: ", " };
const LONGEST_JOINED = 400;
const LONGEST_URL = 100;

function headOf(node: ElementNode): string {
  const { role, name = node.placeholder, ref, url } = node;
  const isActive = CONTROL.test(role) || node.cursor === "pointer";
  if (!isActive && (PLAIN.test(role) || role === "row")) return node.children || node.text ? "" : (name ?? "");
  const parts = [
    PLAIN.test(role) ? "clickable" : role,
    name && JSON.stringify(name),
    isActive && ref && `[ref=${ref}]`,
    ...STATES.filter((state) => node[state]),
    url && url.length <= LONGEST_URL && `(${url})`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** A field's label is its name too. */
function withoutLabels(nodes: OutlineNode[]): OutlineNode[] {
  const names = new Set(nodes.map((node) => typeof node !== "string" && CONTROL.test(node.role) && node.name));
  return nodes.filter((node) => typeof node !== "string" || !names.has(node));
}

export const linksIn = (node: OutlineNode): string[] =>
  typeof node === "string" ? [] : [...(node.url ? [node.url] : []), ...(node.children ?? []).flatMap(linksIn)];

export function linesOf(node: OutlineNode): string[] {
  if (typeof node === "string") return [node];
  const head = headOf(node);
  const inner = [...(node.text ? [node.text] : []), ...withoutLabels(node.children ?? []).flatMap(linesOf)];
  const joined = Object.hasOwn(JOINTS, node.role) ? inner.join(JOINTS[node.role]) : undefined;
  const lines = joined && joined.length <= LONGEST_JOINED ? [joined] : inner;
  if (!head) return lines;
  if (lines.length <= 1) return [[head, ...lines].join(": ")];
  return [`${head}:`, ...lines.map((line) => ` ${line}`)];
}
