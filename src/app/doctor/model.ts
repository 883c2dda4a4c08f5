// Server, model, window, tools and cache. Each is tried, and none is taken on the settings' word.
import { Unanswered } from "../../models/discover/get.ts";
import { inspect, isNearby, offerFor, type Server, windowInForce } from "../../models/discover/servers.ts";
import { factsOf } from "../../models/embedded/index.ts";
import { type Model, modelName } from "../../protocol/models.ts";
import { inLanguage, type Words } from "../../protocol/setup.ts";
import { patiently } from "../setup/candidate.ts";
import { explain } from "../setup/problems.ts";
import {
  FEWEST_TOKENS,
  sample,
  type Subject,
  TIGHT_WINDOW,
  type ToolUse,
  TRIAL_SYSTEM,
  tryTools,
} from "../setup/trial.ts";
import { tokens, WORDS } from "../setup/words.ts";
import { fault, type Finding, ok, type Topic, untested, weak } from "./finding.ts";

/** Messages name their cause in one sentence, and the remedy after it. */
function faultFrom(topic: Topic, words: Words): Finding {
  const message = inLanguage(words, "en");
  const [, cause = message, fix = "Run cairn setup."] = /^(.+?\.) ([A-Z].+)$/s.exec(message) ?? [];
  return fault(topic, cause, fix);
}

const WIDER: Record<string, string> = {
  "llama-cpp": "Start llama-server with -c 16384 -np 1, then run cairn setup.",
  "lm-studio": "Load the model with a context length of 16384, then run cairn setup.",
  vllm: "Start vLLM with --max-model-len 16384, then run cairn setup.",
  ollama: "Run cairn setup, which uses Ollama's own API and sets the window.",
};

const CACHING: Record<string, string> = {
  "llama-cpp": "Start llama-server without --no-cache-prompt, and with --swa-full for a sliding-window model.",
  vllm: "Start vLLM with --enable-prefix-caching and --enable-prompt-tokens-details.",
  sglang: "Start SGLang with --enable-cache-report, and without --disable-radix-cache.",
};

function windowFinding({ contextWindow: used }: Model, real: number | undefined, program: string): Finding {
  if (!real) return untested("window", `Cairn uses ${tokens(used)} tokens. The server doesn't say what it has.`);
  const both = `The server has ${tokens(real)} tokens, and Cairn uses ${tokens(used)}.`;
  const correct = `Set "contextWindow": ${real} in models.json, or run cairn setup.`;
  if (real < used) return fault("window", both, real < TIGHT_WINDOW ? (WIDER[program] ?? correct) : correct);
  if (real < TIGHT_WINDOW)
    return weak("window", `${tokens(real)} tokens, which is tight.`, WIDER[program] ?? "Use 16,384 or more.");
  return used < TIGHT_WINDOW
    ? weak("window", both, correct)
    : ok("window", real === used ? `${tokens(real)} tokens` : both);
}

function listedFinding(model: Model, server: Server): Finding {
  const ids = server.offers.map(({ id }) => id);
  if (offerFor(model.id, server) ?? ids.includes(`${model.id}:latest`)) return ok("model", modelName(model));
  const text = `The server doesn't list ${model.id}. It has: ${ids.slice(0, 8).join(", ") || "nothing"}.`;
  return weak("model", text, server.name === "ollama" ? `Run ollama pull ${model.id}.` : "Run cairn setup.");
}

/** Returns the name of the program that serves the model, or nothing if it can't be reached. */
async function* serverFindings({ configured, proxy, signal }: Subject): AsyncGenerator<Finding, string | undefined> {
  const { model } = configured;
  try {
    if (model.api === "embedded") {
      const { device, trainedWindow } = await factsOf(model, signal, proxy);
      yield* [ok("server", `embedded, on ${device}`), ok("model", modelName(model))];
      yield windowFinding(model, Math.min(trainedWindow, model.contextWindow), "");
      return "embedded";
    }
    if (configured.stream) {
      yield* [untested("server", "An extension speaks to it."), ok("model", modelName(model))];
      return "";
    }
    const server = await inspect(model, {
      access: { ...(await configured.access()), proxy },
      signal: patiently(signal),
    });
    const { host } = new URL(model.baseUrl);
    yield* [ok("server", server.label === host ? host : `${server.label} at ${host}`), listedFinding(model, server)];
    yield windowFinding(model, windowInForce(model, server), server.name);
    return server.name;
  } catch (error) {
    if (!(error instanceof Unanswered && error.why === "address")) {
      yield faultFrom("server", explain(error));
      return undefined;
    }
    // Some services have no list. The test call tells that from a wrong address.
    yield untested("server", `${error.url.host} answers, but lists no models.`);
    yield* [untested("model", modelName(model)), windowFinding(model, undefined, "")];
    return "";
  }
}

const TOOLS: Record<ToolUse, Finding> = {
  native: ok("tools", inLanguage(WORDS.toolsWork, "en")),
  mended: ok("tools", inLanguage(WORDS.toolsMended, "en")),
  dropped: faultFrom("tools", WORDS.toolsDropped),
  ignored: faultFrom("tools", WORDS.toolsIgnored),
};

/** Sends one long prompt twice. It starts with the time, so that the first can't be cached. */
async function cacheFinding(subject: Subject, program: string): Promise<Finding> {
  const { baseUrl, api } = subject.configured.model;
  // Hosted services cache nothing under 1,024 tokens, and some nothing under 4,096.
  const sentences = api === "embedded" || subject.configured.stream || isNearby(baseUrl) ? 30 : 600;
  const system = `${Date.now()} ${TRIAL_SYSTEM}${" Keep each change small, and test it well.".repeat(sentences)}`;
  const first = await sample(subject, { system, maxTokens: FEWEST_TOKENS });
  const { cachedTokens, promptTokens, waitMs } = await sample(subject, { system, maxTokens: FEWEST_TOKENS });
  if (cachedTokens > promptTokens / 2)
    return ok("cache", `${tokens(cachedTokens)} of ${tokens(promptTokens)} tokens were reused.`);
  const times = `A repeated prompt took ${Math.round(waitMs)} ms, and ${Math.round(first.waitMs)} ms at first.`;
  const fix = CACHING[program];
  if (fix) return weak("cache", `The server reports ${tokens(cachedTokens)} tokens reused. ${times}`, fix);
  // The first request may also have been slow for other reasons, so times prove nothing.
  return untested("cache", `The server reports ${cachedTokens > 0 ? "little" : "no"} reuse. ${times}`);
}

export async function* modelFindings(subject: Subject): AsyncGenerator<Finding> {
  const program = yield* serverFindings(subject);
  if (program === undefined) return;
  let topic: Topic = "tools";
  try {
    yield TOOLS[await tryTools(subject)];
    topic = "cache";
    yield await cacheFinding(subject, program);
  } catch (error) {
    yield faultFrom(topic, explain(error));
  }
}
