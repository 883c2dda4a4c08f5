// What went wrong, whether waiting helps, and what the user can change. No wire format is known here.
import type { IncomingHttpHeaders } from "node:http";
import { type Access, ModelError, type ModelFault } from "../api/model.ts";
import { messageOf } from "../protocol/outcome.ts";
import { overflowIn } from "./overflow.ts";

export interface Peer {
  url: URL;
  access: Access;
}

export interface Failure {
  status: number;
  headers?: IncomingHttpHeaders;
  body: string;
}

const MAX_QUOTE_CHARS = 600;
/** What people give to servers that want no key. Hiding these words would garble the message. */
const DUMMY_KEY = /^(.{0,3}|ollama|none|empty|dummy|local|lm-?studio)$/i;

export const CHECK_ADDRESS = "Check the provider's baseUrl in models.json; it usually ends in /v1.";

/** Failures that no retry mends, whatever their status. The first match wins. */
const REFUSALS: { status?: number[]; text?: RegExp; advice: string }[] = [
  {
    status: [402],
    text: /insufficient[_ ](quota|balance|credits)|exceeded_current_quota|balance is (too low|insufficient)|Arrearage|"code": ?"?1113\b|余额不足|欠费/i,
    advice: "Top up the account, or use another model.",
  },
  { status: [407], advice: "Put the proxy's user name and password in its URL." },
  {
    status: [401],
    text: /invalid_api_key|authentication_error|API key not valid/i,
    advice: "Check the provider's apiKey in models.json or auth.json.",
  },
  { status: [403], advice: "Check that the apiKey may use this model, from this network." },
  {
    text: /roles must alternate/i,
    advice: `Set "compat": {"requiresAlternatingRoles": true} for this model in models.json.`,
  },
  { text: /--jinja/, advice: "Start llama-server with --jinja." },
  {
    text: /enable-auto-tool-choice/,
    advice: "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
  },
  { text: /does not support tools/i, advice: "Use a model that can call tools." },
  { text: /does not support thinking/i, advice: `Set "reasoning": false for this model in models.json.` },
  { text: /image input is not supported/i, advice: `Remove "image" from this model's input in models.json.` },
  {
    text: /reasoning_content.{0,60}(must be passed back|is missing)/i,
    advice: `Set "compat": {"requiresReasoningContentOnAssistantMessages": true} for this model in models.json.`,
  },
  {
    text: /invalid .?signature.? in .?thinking/i,
    advice: `Set "compat": {"bindsThinking": true} for this model in models.json, and compact the session.`,
  },
  {
    text: /block_binding|thinking-binding-controls/,
    advice: `Set "compat": {"bindsThinking": false} for this model in models.json.`,
  },
  {
    text: /must be verified to generate reasoning summaries/i,
    advice: `Set "compat": {"supportsReasoningSummary": false} for this model in models.json.`,
  },
  {
    text: /use 'max_completion_tokens'/i,
    advice: `Set "compat": {"maxTokensField": "max_completion_tokens"} for this model in models.json.`,
  },
  {
    text: /function tools with reasoning_effort are not supported/i,
    advice: `Set "api": "openai-responses" for this model in models.json.`,
  },
  {
    text: /unexpected reasoning effort/i,
    advice: "Use another thinking level, or give this one the server's word in the model's thinkingLevelMap.",
  },
  {
    text: /jinja|raise_exception|chat[ _]template|system message must be at the beginning/i,
    advice: "The model's chat template rejects this conversation. Give the server another template, or change model.",
  },
  {
    text: /model_not_found|model\b.{0,120}(not found|not exist)/i,
    advice: "Check the model's id in models.json, and that the server has that model.",
  },
  { status: [301, 302, 303, 307, 308, 404, 405, 501], advice: CHECK_ADDRESS },
];

const STATUS_BY_NAME: [RegExp, number][] = [
  [/^invalid_(request_error|prompt|image)|_policy/, 400],
  [/^rate_limit_/, 429],
];

/** DashScope words its limit on tokens per minute as OpenAI words an empty balance. Only the link differs. */
const PER_MINUTE = /error-code#token-limit/;
const BUSY = /loading model|model is (still )?loading|overloaded_error|model is overloaded|server busy/i;

export function httpError(failure: Failure, peer: Peer): ModelError {
  const { fault, advice } = judge(failure);
  const moved = failure.headers?.location;
  const said = quote(moved ? `moved to ${moved}` : gistOf(failure.body), peer);
  const report = `${addressOf(peer.url)} answered ${failure.status}${said && `: ${said}`}`;
  return new ModelError(advice ? `${report.replace(/\.$/, "")}. ${advice}` : report, fault);
}

/** An error that came inside a 200. It counts as the status that it names, or else as a 500. */
export function embeddedError(error: unknown, peer: Peer): ModelError {
  const { code, status, type } = Object(error) as Record<string, unknown>;
  const named = [code, status].map(Number).find((value) => value >= 400 && value < 600);
  const implied = STATUS_BY_NAME.find(([name]) => name.test(String(type)) || name.test(String(code)))?.[1];
  return httpError({ status: named ?? implied ?? 500, body: JSON.stringify({ error }) }, peer);
}

/** A reply that is not what the wire format promises. `problem` follows the address; `sample` is the server's text. */
export function replyError(problem: string, fault: ModelFault, peer: Peer, sample = ""): ModelError {
  return new ModelError(`${addressOf(peer.url)} ${problem}${sample && ` (${quote(gistOf(sample), peer)})`}`, fault);
}

function judge({ status, headers = {}, body }: Failure): { fault: ModelFault; advice?: string } {
  // A limit on tokens per minute can read like an overflow.
  const overflow = status === 429 ? undefined : overflowIn(body);
  if (overflow || status === 413) return { fault: overflow ?? { kind: "overflow" } };
  const refusal = REFUSALS.find((rule) => rule.status?.includes(status) || rule.text?.test(body));
  if (refusal && !PER_MINUTE.test(body)) return { fault: { kind: "refused" }, advice: refusal.advice };

  const told = headers["x-should-retry"];
  const mayPass = told ? told === "true" : status >= 500 || [408, 409, 429].includes(status);
  if (!mayPass) return { fault: { kind: "refused" }, advice: isPage(body) ? CHECK_ADDRESS : undefined };
  const retryAfterMs = waitIn(headers, body);
  const busy = retryAfterMs !== undefined || status === 429 || BUSY.test(body);
  return { fault: busy ? { kind: "busy", retryAfterMs } : { kind: "transient" } };
}

function waitIn(headers: IncomingHttpHeaders, body: string): number | undefined {
  const after = headers["retry-after"] ?? "";
  // A date is measured against the server's own clock, which may differ from ours.
  const now = Date.parse(headers.date ?? "") || Date.now();
  const waits = [
    Number.parseFloat(String(headers["retry-after-ms"])),
    /^[A-Z]/i.test(after) ? Date.parse(after) - now : Number.parseFloat(after) * 1000,
    Number(/"retryDelay": ?"([\d.]+)s"/.exec(body)?.[1]) * 1000, // Gemini
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export function connectionError(error: unknown, peer: Peer & { proxy?: URL; reachedBefore: boolean }): ModelError {
  const { code = "" } = error as NodeJS.ErrnoException;
  const target = peer.proxy ? `the proxy ${peer.proxy.origin}` : peer.url.origin;
  const fail = (kind: "refused" | "transient", advice: string): ModelError =>
    new ModelError(`Cannot reach ${target} (${code || quote(messageOf(error), peer)}). ${advice}`, { kind });

  if (code === "ECONNREFUSED") return fail("transient", `Is the ${peer.proxy ? "proxy" : "server"} running?`);
  // A name that resolved earlier is spelled correctly: the network is down.
  if (code === "ENOTFOUND" && !peer.reachedBefore) {
    return fail("refused", "The host is unknown. Check its spelling, and the network.");
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return fail("refused", "Its certificate is not trusted. For a private authority, set NODE_EXTRA_CA_CERTS.");
  }
  if (/^(EPROTO|ERR_SSL_WRONG_VERSION_NUMBER|ERR_SSL_PACKET_LENGTH_TOO_LONG|HPE_INVALID_CONSTANT)$/.test(code)) {
    return fail("refused", "Check the port, and whether the address should start with http:// or https://.");
  }
  if (code === "ERR_INVALID_CHAR" || code === "ERR_INVALID_HTTP_TOKEN") {
    return fail("refused", "The apiKey or a header holds a character that HTTP does not allow.");
  }
  return fail("transient", "Check the server and the network.");
}

/** Without the user name, password and query, any of which may be a key. */
function addressOf(url: URL): string {
  return url.origin + url.pathname;
}

function isPage(body: string): boolean {
  return body.trimStart().startsWith("<");
}

function gistOf(body: string): string {
  if (isPage(body)) return ["a web page", /<title>([^<]{1,200})</i.exec(body)?.[1]].filter(Boolean).join(": ");
  try {
    // Gemini wraps its error in an array; OpenRouter keeps the upstream's words in `metadata.raw`.
    const [{ error, message, detail }] = [JSON.parse(body)].flat();
    const gist = [error?.message, message, error, detail].find((value) => value && typeof value === "string");
    return gist ? [gist, error?.metadata?.raw].filter((value) => typeof value === "string").join(": ") : body;
  } catch {
    return body;
  }
}

/** One short line, with no secret and no control character. */
function quote(text: string, { url, access }: Peer): string {
  const others = [...Object.values(access.headers), ...url.searchParams.values(), url.password];
  const secrets = [access.apiKey ?? "", ...others.map((value) => value.replace(/^(Bearer|Basic) /i, ""))];
  const line = secrets
    .filter((secret) => !DUMMY_KEY.test(secret))
    .reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text)
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim();
  // A template's error comes last, after a long excerpt of the template.
  const half = MAX_QUOTE_CHARS / 2;
  return line.length > MAX_QUOTE_CHARS ? `${line.slice(0, half)}…${line.slice(-half)}` : line;
}
