import type {
  ChatCompletionContentPart,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
} from "openai/resources/chat/completions";
import type { ModelMessage } from "../../api/model.ts";
import {
  type AssistantMessage,
  callsOf,
  type Content,
  textOf,
  type ToolCall,
  type ToolResultMessage,
} from "../../protocol/messages.ts";
import type { Dialect } from "../adapter.ts";
import { parseJson } from "../decoder.ts";
import {
  dataUrl,
  hashedId,
  imagesAfter,
  isImage,
  isOwn,
  resultText,
  shownOf,
  STAND_IN_SIGNATURE,
  USER_FILLER,
} from "../history.ts";
import type { Fields } from "../options.ts";
import type { Quirks } from "./quirks.ts";

/** Other servers add fields to OpenAI's. */
type Turn = ChatCompletionMessageParam & Fields;

/** The names under which servers stream thinking. A block's signature is the name that it came under. */
export const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

const ASSISTANT_FILLER: Turn = { role: "assistant", content: "OK." };

/** What one message becomes. Turns that a template demands are added, since merging would rewrite what was sent. */
export function wireMessages(messages: readonly ModelMessage[], index: number, dialect: Dialect<Quirks>): Turn[] {
  const message = messages[index]!;
  const previous = messages[index - 1];
  const { requiresAlternatingRoles: alternate, requiresAssistantAfterToolResult } = dialect.quirks;
  const userTurn = (content: Content[], after: ModelMessage | undefined): Turn[] => {
    const clashes = after?.role === "user" ? alternate : alternate || requiresAssistantAfterToolResult;
    const turn: Turn = { role: "user", content: content.some(isImage) ? content.map(wireContent) : textOf(content) };
    return after && after.role !== "assistant" && clashes ? [ASSISTANT_FILLER, turn] : [turn];
  };

  switch (message.role) {
    case "user":
      return userTurn(shownOf(message, dialect.model), previous);
    case "assistant": {
      const turn = assistantTurn(message, dialect);
      return alternate && (previous?.role ?? "assistant") === "assistant"
        ? [{ role: "user", content: USER_FILLER }, turn]
        : [turn];
    }
    case "toolResult": {
      const images = imagesAfter(messages, index, dialect.model);
      return [toolTurn(message, dialect), ...(images ? userTurn(images, message) : [])];
    }
  }
}

function wireContent(block: Content): ChatCompletionContentPart {
  return isImage(block)
    ? { type: "image_url", image_url: { url: dataUrl(block) } }
    : { type: "text", text: block.text };
}

function toolTurn(result: ToolResultMessage, { model, quirks }: Dialect<Quirks>): Turn {
  return {
    role: "tool",
    tool_call_id: callId(result.toolCallId, quirks),
    name: quirks.requiresToolResultName ? result.toolName : undefined,
    content: resultText(result, model),
  };
}

function assistantTurn(message: AssistantMessage, { model, quirks }: Dialect<Quirks>): Turn {
  const own = isOwn(message, model);
  const thoughts = own ? message.content.filter((block) => block.type === "thinking") : [];
  const thinking = thoughts.map((block) => (block.redacted ? "" : block.thinking)).join("");
  const calls = callsOf(message).map((call, at) => wireCall(call, own, at === 0, quirks));
  const asText = thinking && quirks.requiresThinkingAsText ? `<thinking>${thinking}</thinking>\n\n` : "";
  const turn: Turn = {
    role: "assistant",
    content:
      asText + textOf(message.content) || (calls.length > 0 && !quirks.requiresNonNullAssistantContent ? null : ""),
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  if (quirks.requiresReasoningContentOnAssistantMessages) turn.reasoning_content = "";
  if (thoughts.length === 0 || asText) return turn;

  const signatures = thoughts.map((block) => block.thinkingSignature);
  const details = signatures.flatMap(detailsIn);
  const field = REASONING_FIELDS.find((name) => signatures.includes(name));
  if (details.length > 0) turn.reasoning_details = details;
  else if (field && thinking) turn[field] = thinking;
  return turn;
}

/** OpenRouter's `reasoning_details` are kept in a signature, as a JSON array. */
function detailsIn(signature: string | undefined): unknown[] {
  return (signature?.startsWith("[") && (parseJson(signature) as unknown[] | undefined)) || [];
}

function wireCall(
  call: ToolCall,
  own: boolean,
  isFirst: boolean,
  quirks: Quirks,
): ChatCompletionMessageToolCall & Fields {
  const standIn = quirks.requiresThoughtSignature ? STAND_IN_SIGNATURE : undefined;
  const signature = own ? (call.thoughtSignature ?? (isFirst ? standIn : undefined)) : standIn;
  return {
    id: callId(call.id, quirks),
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
    extra_content: signature ? { google: { thought_signature: signature } } : undefined,
  };
}

const CALL_IDS = { "nine-alphanumerics": /^[A-Za-z\d]{9}$/, "up-to-40": /^.{1,40}$/ };

/** An id that the server would reject becomes a hash of itself, so that call and result still agree. */
function callId(id: string, { callIdFormat }: Quirks): string {
  return !callIdFormat || CALL_IDS[callIdFormat]?.test(id) ? id : hashedId(id);
}
