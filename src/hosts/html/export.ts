import MarkdownIt from "markdown-it";
import { type Content, type Origin, promptTokens } from "../../protocol/messages.ts";
import { modelName } from "../../protocol/models.ts";
import type { Outcome } from "../../protocol/outcome.ts";
import type { Subagent, SubagentEnd } from "../../protocol/subagents.ts";
import type { Item, ItemOf, View } from "../../protocol/view.ts";
import {
  CALL_STATES,
  describeCall,
  describeDuration,
  describeOutcome,
  describeSubagent,
  type Label,
  NOTICE_TONES,
} from "../../view/describe.ts";
import { linesOfPatch, type PatchLine } from "../../view/patch.ts";
import { isRepeated, unloggedOutcome } from "../../view/rows.ts";
import { STYLE } from "./style.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const MAX_TITLE = 80;

// Without the image rule, a picture in a reply is a link, which fetches nothing until it is followed.
const markdown = new MarkdownIt({ html: false }).disable("image");
const escape = (text: string): string => markdown.utils.escapeHtml(text);

/** A transcript in one file, which runs no script and loads nothing. Its subagents should have their views. */
export function renderHtml(view: View): string {
  const title = escape(titleOf(view));
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>
<header><h1>${title}</h1><p>${escape(factsOf(view).join(" · "))}</p></header>
<main>
${renderTranscript(view)}
${view.subagents.length > 0 ? `<h2>Subagents</h2>${view.subagents.map(renderSubagent).join("\n")}` : ""}
</main>
</body>
</html>
`;
}

function renderTranscript(view: View): string {
  const unlogged = unloggedOutcome(view);
  const items = view.items.filter((_, index) => !isRepeated(view.items, index));
  return items.map(renderItem).join("\n") + (unlogged ? renderOutcome(unlogged) : "");
}

function renderSubagent(subagent: Subagent): string {
  const { id, model, readOnly, end, view } = subagent;
  const facts = [
    id,
    model,
    readOnly && "read-only",
    end && `${(promptTokens(end.usage) + end.usage.output).toLocaleString("en")} tokens`,
    end && describeDuration(end.durationMs),
  ];
  const heading = escape(facts.filter(Boolean).join(" · ")) + badge(describeSubagent(subagent, 0));
  const transcript = view?.items.length
    ? renderTranscript(view)
    : notice({ text: "Its log is gone.", tone: "warning" });
  return fold(heading, `<div>${transcript}${end ? renderAccount(end) : ""}</div>`);
}

function renderAccount(end: SubagentEnd): string {
  const lists = {
    "Files read": end.read,
    "Files written": end.changed,
    "Changed while its commands ran": [...end.changedMeanwhile, ...(end.mayHaveChangedMore ? ["(not all known)"] : [])],
    "Changed over another agent's work": end.overwritten,
    Commands: end.commands.map(({ command, outcome }) => `${command} (${outcome})`),
  };
  const parts = Object.entries(lists).flatMap(([title, lines]) =>
    lines.length > 0 ? [`${title}:`, ...lines].join("\n  ") : [],
  );
  return parts.length > 0 ? fold("What Cairn saw in its latest run", pre(parts.join("\n")), true) : "";
}

function titleOf({ session, items }: View): string {
  const [line = ""] =
    items
      .find((item) => item.kind === "user")
      ?.text.trim()
      .split("\n", 1) ?? [];
  return session.name || (line.length > MAX_TITLE ? `${line.slice(0, MAX_TITLE)}…` : line) || "Cairn session";
}

function factsOf({ session, model, usage, cacheHitRate }: View): string[] {
  return [
    session.cwd,
    model && modelName(model),
    `${promptTokens(usage).toLocaleString("en")} tokens in, ${usage.output.toLocaleString("en")} out`,
    cacheHitRate && `${Math.round(cacheHitRate * 100)}% from the cache`,
    usage.cost.total && `$${usage.cost.total.toFixed(4)}`,
  ].filter((fact) => typeof fact === "string");
}

function renderItem(item: Item): string {
  switch (item.kind) {
    case "user":
      return renderUser(item);
    case "reply":
      return renderReply(item);
    case "call":
      return renderCall(item);
    case "note":
      return fold(`Note to the model: ${escape(item.source)}`, pre(item.text), item.display);
    case "bash": {
      const { command, output, exitCode, cancelled } = item.run;
      const ending = cancelled ? "cancelled" : exitCode ? `exit code ${exitCode}` : "";
      return fold(`<code>$ ${escape(command)}</code>${badge({ text: ending, tone: "bad" })}`, pre(output), true);
    }
    case "compaction":
      return fold(`Compacted ${escape(item.tokensBefore.toLocaleString("en"))} tokens`, aside(item.summary));
    case "branch":
      return fold("Summary of another branch", aside(item.summary));
    case "notice":
      return notice({ text: item.text, tone: NOTICE_TONES[item.level] });
    case "outcome":
      return renderOutcome(item.outcome);
  }
}

const SENDERS: Partial<Record<Origin, string>> = {
  user: "You",
  parent: "The main agent",
  subagent: "A subagent",
  extension: "Note to the model",
};

function renderUser({ text, attachments, origin = "user", at }: ItemOf<"user">): string {
  const time = new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const by = `<div class="by">${escape(SENDERS[origin] ?? origin)} · ${time}</div>`;
  const extras = attachments.map((block) =>
    block.type === "text"
      ? fold(block.origin === "cairn" ? "Note to the model" : "Attachment", pre(block.text))
      : show(block),
  );
  return `<section class="user">${by}<p>${escape(text)}</p>${extras.join("")}</section>`;
}

function renderReply({ text, thinking, stopReason, error }: ItemOf<"reply">): string {
  const endings: Partial<Record<typeof stopReason, Label>> = {
    error: { text: `The reply broke off: ${error ?? "no reason was given"}`, tone: "bad" },
    aborted: { text: "The reply was stopped.", tone: "warning" },
    length: { text: "The reply reached the output limit.", tone: "warning" },
  };
  const ending = endings[stopReason];
  return (thinking && fold("Thinking", aside(thinking))) + markdown.render(text) + (ending ? notice(ending) : "");
}

function renderCall({ tool, args, state, output }: ItemOf<"call">): string {
  const line = describeCall(tool, args);
  const heading = `<code>${escape(line)}</code>${state === "succeeded" ? "" : badge(CALL_STATES[state])}`;
  const patch = (output?.details as { patch?: unknown } | null | undefined)?.patch;
  if (typeof patch === "string" && patch) return fold(heading, renderPatch(patch), true);
  const unsaid = Object.entries(args).flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value, undefined, 2);
    return line.includes(text) ? [] : [`${name}:${text.includes("\n") ? "\n" : " "}${text}`];
  });
  return fold(heading, pre(unsaid.join("\n")) + (output?.content.map(show).join("") ?? ""));
}

const DIFF_MARKS: Record<PatchLine["kind"], string> = { added: "+", removed: "-", same: " ", gap: "…", remark: "" };

function renderPatch(patch: string): string {
  const lines = linesOfPatch(patch).map(
    ({ kind, text, number }) =>
      `<span class="${kind}">${String(number ?? "").padStart(4)} ${DIFF_MARKS[kind]}${escape(text)}</span>`,
  );
  return `<pre class="diff">${lines.join("")}</pre>`;
}

function renderOutcome(outcome: Outcome): string {
  const { text, tone } = describeOutcome(outcome);
  const report = outcome.status === "completed" ? pre(outcome.report ?? "") : "";
  return `<div class="outcome ${tone}">${escape(text)}${report}</div>`;
}

function show(block: Content): string {
  if (block.type === "text") return pre(block.text);
  return `<img alt="An image from the session" src="${escape(`data:${block.mimeType};base64,${block.data}`)}">`;
}

const pre = (text: string): string => text && `<pre>${escape(text)}</pre>`;
const aside = (text: string): string => `<div class="aside">${markdown.render(text)}</div>`;
const badge = ({ text, tone }: Label): string => text && `<b class="${tone}">${escape(text)}</b>`;
const notice = ({ text, tone }: Label): string => `<p class="notice ${tone}">${escape(text)}</p>`;
const fold = (heading: string, body: string, isOpen = false): string =>
  `<details${isOpen ? " open" : ""}><summary>${heading}</summary>${body}</details>`;
