import hljs from "highlight.js/lib/common";
import { paint, type Role } from "./paint.ts";

const LONGEST_CODE = 20_000;
const SCOPES: [RegExp, Role][] = [
  [/^(comment|quote|meta|doctag)/, "syntaxComment"],
  [/^(keyword|name|selector|section)/, "syntaxKeyword"],
  [/^(type|built_in|title class)/, "syntaxType"],
  [/^title/, "syntaxFunction"],
  [/^(string|regexp)/, "syntaxString"],
  [/^(number|literal|symbol)/, "syntaxNumber"],
  [/^(variable|attr|params|property)/, "syntaxVariable"],
  [/^operator/, "syntaxOperator"],
  [/^punctuation/, "syntaxPunctuation"],
  [/^addition/, "toolDiffAdded"],
  [/^deletion/, "toolDiffRemoved"],
];
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

/** Each line closes its own colours. Nothing for a language that isn't known. */
export function highlight(code: string, language: string): string | undefined {
  if (code.length > LONGEST_CODE || !hljs.getLanguage(language)) return undefined;
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const roles: Role[] = ["text"];
  return html.replace(/<span class="(?:hljs-)?([^"]*)">|<\/span>|([^<\n]+)/g, (_, scope?: string, text?: string) => {
    if (text)
      return paint(
        roles.at(-1)!,
        text.replace(/&([#\w]+);/g, (entity, name: string) => ENTITIES[name] ?? entity),
      );
    if (scope === undefined) roles.pop();
    else roles.push(SCOPES.find(([pattern]) => pattern.test(scope))?.[1] ?? "text");
    return "";
  });
}
