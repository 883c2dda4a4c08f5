// Limits that a service tells of only by refusing a request. Which model has which changes too often for a table.
import { type Access, type Adapter, ModelError, type ModelRequest, type ReplyStream } from "../api/model.ts";
import type { Model } from "../protocol/models.ts";

interface Limits {
  alwaysThinks?: boolean;
  cap?: number;
}

const ALWAYS_THINKS = [
  /reasoning is mandatory/i, // OpenRouter
  /always engages in thinking|始终(支持)?思考/i, // GLM
  /enable_thinking parameter is restricted to true/i, // DashScope
  /only type=enabled is allowed/i, // Kimi
];
/** DashScope and DeepSeek. */
const CAP = /range of max_tokens (?:should be|is) \[1, ?(\d+)\]/i;

/** Nothing unless the error names a limit that this request went past. */
function limitIn(error: unknown, { thinkingLevel, maxTokens }: ModelRequest): Limits | undefined {
  if (!(error instanceof ModelError) || error.fault.kind !== "refused") return undefined;
  const { message } = error;
  if (thinkingLevel === "off" && ALWAYS_THINKS.some((words) => words.test(message))) return { alwaysThinks: true };
  const cap = Number(CAP.exec(message)?.[1]);
  return cap < maxTokens ? { cap } : undefined;
}

function within({ alwaysThinks, cap = Infinity }: Limits, request: ModelRequest): ModelRequest {
  const thinkingLevel = alwaysThinks && request.thinkingLevel === "off" ? "low" : request.thinkingLevel;
  return { ...request, thinkingLevel, maxTokens: Math.min(request.maxTokens, cap) };
}

/** Asks again within the limit, and keeps to it from then on. */
export function learningLimits(send: Adapter): Adapter {
  const learnt = new WeakMap<Model, Limits>();
  return async function* stream(wanted: ModelRequest, access: Access): ReplyStream {
    const known = learnt.get(wanted.model);
    const request = known ? within(known, wanted) : wanted;
    try {
      yield* send(request, access);
    } catch (error) {
      const limit = limitIn(error, request);
      if (!limit) throw error;
      learnt.set(wanted.model, { ...known, ...limit });
      yield* stream(wanted, access);
    }
  };
}
