// Loaded once a reply shows markup, has arguments that are not JSON, or is cut off.
import { isDeepStrictEqual } from "node:util";
import type { ReplyPart, Unfinished } from "../../api/model.ts";
import type { LeakedCall } from "./leaked-calls.ts";
import { recordIn } from "./loose-json.ts";
import type { Runaway } from "./runaway.ts";
import type { NativeCall, Written } from "./watch-reply.ts";

export { MarkupParser } from "./markup.ts";

const RUNAWAYS: Record<Runaway["kind"] | "echo", Unfinished & { repair: string }> = {
  repeating: {
    repair: "cut: it kept repeating itself",
    note: {
      kind: "nudge",
      text: "Your reply kept repeating itself, and was cut. Don't go on with it. Call one tool, or give a short final answer.",
    },
    failure: "The model's replies kept repeating themselves. Try another model, or the server's repetition penalty.",
  },
  thinking: {
    repair: "cut: it thought for too long",
    note: {
      kind: "nudge",
      text: "You thought for too long, and were cut off. Don't plan it all: call a tool for the next small step, or answer now.",
    },
    failure: "The model kept thinking and never acted. Try a lower thinking level, or a larger window.",
  },
  talking: {
    repair: "cut: it talked and made no call",
    note: { kind: "nudge", text: "You talked on and made no call, and were cut off. Reply with one tool call only." },
    failure: "The model kept talking and never acted. Try a larger model.",
  },
  echo: {
    repair: "cut: it imitated a note or a result",
    note: {
      kind: "nudge",
      text: "Don't copy notes or results. Call one tool, or answer in your own words.",
    },
    failure: "The model kept copying notes and results instead of answering. Try a larger model.",
  },
};

function mendedJson(call: number, written: string): ReplyPart[] {
  const args = recordIn(written);
  if (!args) return [];
  return [{ type: "repair", call, json: JSON.stringify(args), repair: { kind: "json", text: "JSON was mended" } }];
}

/** Leaked calls as parts that follow the server's own. Some servers parse a call and leave its markup in as well. */
function leakedParts(leaked: readonly LeakedCall[], native: readonly NativeCall[]): ReplyPart[] {
  const isNew = ({ name, args }: LeakedCall): boolean =>
    !native.some((call) => call.name === name && (!args || isDeepStrictEqual(recordIn(call.json), args)));
  return leaked.filter(isNew).flatMap(({ name, args }, index): ReplyPart[] => {
    const call = native.length + index;
    return [
      { type: "call", call, name },
      // An open brace is what the kernel refuses as cut off or malformed.
      { type: "arguments", call, json: args ? JSON.stringify(args) : "{" },
      { type: "repair", call, repair: { kind: "leaked", text: "the call was in the text" } },
    ];
  });
}

const distinct = (calls: LeakedCall[]): LeakedCall[] => [
  ...new Map(calls.map((call) => [JSON.stringify(call), call])).values(),
];

/** Repetition left in the conversation would draw more of it, so one round is kept. */
function withoutRepeats(text: string, period: number): ReplyPart[] {
  let end = text.length;
  while (end > period && text[end - 1] === text[end - 1 - period]) end--;
  if (text.length - end < period) return [];
  return [{ type: "retract" }, { type: "text", text: text.slice(0, end).replace(/[\ud800-\udbff]$/, "") }];
}

/** What is left to say of a reply when it ends, down to its `finish`. */
export function lastParts(
  { parser, native, shown, hasThought }: Written,
  sloppy: NativeCall[],
  reason: "stop" | "length",
  found: Runaway | undefined,
): ReplyPart[] {
  const parts = parser?.end(reason) ?? [];
  const text = parser?.shown ?? shown.join("");
  const leaked = parser?.calls ?? [];
  const onlyThought = (hasThought || parser?.hasThought) && text.trim() === "" && leaked.length + native.length === 0;
  const runaway = found ?? (reason === "length" && onlyThought ? { kind: "thinking" as const } : undefined);
  const cut = parser?.isEcho ? RUNAWAYS.echo : runaway && RUNAWAYS[runaway.kind];
  // What came before the imitation is an answer, unless a call of the server's was still open.
  const isAnswer = parser?.isEcho && text.trim() !== "" && native.length === 0;
  return parts.concat(
    runaway?.kind === "repeating" ? withoutRepeats(text, runaway.period) : [],
    sloppy.flatMap((call) => mendedJson(native.indexOf(call), call.json)),
    // A model that wrote calls until it was stopped was going round in a circle.
    leakedParts(reason === "length" ? distinct(leaked) : leaked, native),
    cut ? { type: "repair", repair: { kind: "runaway", text: cut.repair } } : [],
    isAnswer ? { type: "finish", reason: "stop" } : { type: "finish", reason, unfinished: cut },
  );
}
