// Dialogs, put to the editor in the best form that it has.
import { relative } from "node:path";
import type {
  AgentContext,
  CreateElicitationRequest,
  ElicitationPropertySchema,
  PermissionOption,
  PermissionOptionKind,
  RequestPermissionRequest,
  SessionUpdate,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import type { DialogAnswer } from "../../protocol/dialogs.ts";
import { type Approval, APPROVAL_ANSWERS } from "../../protocol/permissions.ts";
import type { OpenDialog, View } from "../../protocol/view.ts";
import { diffsOf, toolCallOf } from "./calls.ts";
import { escaped, fenced, literal, textContent } from "./markdown.ts";

export interface Asker {
  client: AgentContext;
  hasForms: boolean;
  sessionId: string;
  view: View;
  tell(update: SessionUpdate): void;
  /** The dialog is over, as after its time limit. */
  withdrawn: AbortSignal;
  cancelTurn(): void;
}

const { once, always, no, explain } = APPROVAL_ANSWERS;
const [YES, NO, DISMISS] = ["Yes", "No", "Dismiss"];
const APPROVAL_KINDS = new Map<string, PermissionOptionKind>([
  [once, "allow_once"],
  [always, "allow_always"],
  [no, "reject_once"],
]);

const option = (name: string, kind: PermissionOptionKind): PermissionOption => ({ optionId: name, name, kind });

async function choose(
  asker: Asker,
  toolCall: ToolCallUpdate,
  options: PermissionOption[],
): Promise<string | undefined> {
  const { client, sessionId, withdrawn: cancellationSignal } = asker;
  const request: RequestPermissionRequest = { sessionId, toolCall, options };
  const { outcome } = await client.request("session/request_permission", request, { cancellationSignal });
  // It may come ahead of `session/cancel`, and the model must not get a step in between.
  if (outcome.outcome === "cancelled" && !cancellationSignal.aborted) asker.cancelTurn();
  return outcome.outcome === "selected" ? outcome.optionId : undefined;
}

/** A question that belongs to no call still needs a card to stand on, which must not be left waiting. */
async function chooseOnCard(
  asker: Asker,
  card: ToolCallUpdate,
  options: PermissionOption[],
): Promise<string | undefined> {
  const { toolCallId } = card;
  asker.tell({ sessionUpdate: "tool_call", toolCallId, title: card.title ?? "", status: "pending" });
  let isAnswered = false;
  const close = (): void =>
    asker.tell({ sessionUpdate: "tool_call_update", toolCallId, status: isAnswered ? "completed" : "failed" });
  asker.withdrawn.addEventListener("abort", close);
  const chosen = await choose(asker, card, options);
  isAnswered = options.some(({ optionId, kind }) => optionId === chosen && kind.startsWith("allow"));
  return chosen;
}

function approve(
  asker: Asker,
  dialog: OpenDialog & { options: string[] },
  approval: Approval,
): Promise<string | undefined> {
  const { tool, command, patch, args, crosses, review, always: rules } = approval;
  const { items, openCalls, session } = asker.view;
  const grounds = [...crosses, review, rules && `"Always" remembers for this project: ${rules.join(", ")}`];
  const content = [
    ...grounds.flatMap((line) => (line ? textContent(escaped(line)) : [])),
    ...(patch ? diffsOf(patch, session.cwd) : [textContent(fenced(command ?? JSON.stringify(args, undefined, 2)))]),
  ];
  const offered = dialog.options.filter((name) => name !== explain || asker.hasForms);
  const options = offered.map((name) => option(name, APPROVAL_KINDS.get(name) ?? "reject_once"));
  const call = openCalls
    .map((place) => items[place]!)
    .find((item) => item.kind === "call" && item.callId === dialog.toolCallId && item.state === "awaiting");
  if (call?.kind === "call") return choose(asker, { ...toolCallOf(call, session.cwd), content }, options);
  // A check, or a subagent's call. The card ends with the answer, so it must not pass for the step's own result.
  const path = content.find((part) => part.type === "diff")?.path;
  const named = args ?? (path ? { path: relative(session.cwd, path) } : { command });
  const own = toolCallOf({ id: dialog.id, tool, args: named, state: "awaiting" }, session.cwd);
  const title = `Permission${dialog.subagentId ? ` for subagent ${dialog.subagentId}` : ""}: ${own.title}`;
  return chooseOnCard(asker, { ...own, title, content }, options);
}

async function fillIn(asker: Asker, message: string, field: ElicitationPropertySchema): Promise<string | undefined> {
  const { client, sessionId, withdrawn: cancellationSignal } = asker;
  const requestedSchema = { type: "object" as const, properties: { answer: field }, required: ["answer"] };
  const request: CreateElicitationRequest = { mode: "form", sessionId, message, requestedSchema };
  const response = await client.request("elicitation/create", request, { cancellationSignal });
  const answer = response.action === "accept" && (response.content as { answer?: unknown } | undefined)?.answer;
  return typeof answer === "string" ? answer : undefined;
}

export async function ask(asker: Asker, dialog: OpenDialog): Promise<DialogAnswer> {
  const { id: toolCallId, title } = dialog;
  const [heading = "", ...rest] = title.split("\n");
  const card = (text: string): ToolCallUpdate => ({
    toolCallId,
    title: heading,
    content: text ? [textContent(literal(text))] : [],
  });
  if (dialog.method === "confirm") {
    const options = [option(YES, "allow_once"), option(NO, "reject_once")];
    const chosen = await chooseOnCard(asker, card([...rest, dialog.message].join("\n")), options);
    return chosen === undefined ? {} : { confirmed: chosen === YES };
  }
  if (dialog.method === "select") {
    if (dialog.approval) return { value: await approve(asker, dialog, dialog.approval) };
    if (asker.hasForms) return { value: await fillIn(asker, title, { type: "string", enum: dialog.options }) };
    const options = [...dialog.options.map((name) => option(name, "allow_once")), option(DISMISS, "reject_once")];
    return { value: await chooseOnCard(asker, card(rest.join("\n")), options) };
  }
  if (!asker.hasForms) throw new Error("this editor has no forms to type an answer in.");
  const hint = dialog.method === "input" ? { description: dialog.placeholder } : { default: dialog.prefill };
  return { value: await fillIn(asker, title, { type: "string", ...hint }) };
}
