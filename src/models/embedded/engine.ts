import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ModelError, type ReplyPart } from "../../api/model.ts";
import { grammarSchemaOf, historyOf } from "./conversation.ts";
import type { Functions, Library, LoadedModel, Sequence, Turn, Wrapper } from "./library.ts";
import type { Completion, Facts } from "./wire.ts";

/** For the marks that the library adds around a reply, which it doesn't count as output. */
const MARGIN = 64;

export class Engine {
  readonly facts: Facts;
  private readonly library: Library;
  private readonly model: LoadedModel;
  private readonly wrapper: Wrapper;
  /** A request without tools, such as the reviewer's, has its own cache, and so doesn't evict the conversation. */
  private readonly caches: Partial<Record<"conversation" | "aside", { window: number; sequence: Sequence }>> = {};

  static async load(folder: string, modelPath: string): Promise<Engine> {
    const entry = join(folder, "node_modules", "node-llama-cpp", "dist", "index.js");
    const library = (await import(pathToFileURL(entry).href)) as Library;
    const llama = await library.getLlama({ build: "never", progressLogs: false });
    // The library's least is four, and threads that share a core spin while they wait for each other.
    llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
    return new Engine(library, await llama.loadModel({ modelPath }), llama.gpu || "CPU");
  }

  private constructor(library: Library, model: LoadedModel, device: string) {
    const template = model.fileInfo.metadata.tokenizer?.chat_template ?? "";
    // A ChatML template that drops tools gets the form of call that such models are most often tuned on.
    const type = template.includes("<|im_start|>") && !template.includes("tools") ? "qwen" : "auto";
    // Dropping old thoughts would rewrite the prefix at each user message, and a file is harder to quote from JSON.
    const customWrapperSettings = { qwen: { keepOnlyLastThought: false, _flatFunctionResultString: true } };
    this.library = library;
    this.model = model;
    this.wrapper = library.resolveChatWrapper(model, { type, customWrapperSettings });
    const thinks = type === "auto" && Boolean(this.wrapper.settings.segments?.thought) && /think|reason/.test(template);
    this.facts = { trainedWindow: model.trainContextSize, thinks, device };
  }

  private async sequenceFor({ tools, window }: Completion): Promise<Sequence> {
    const use = tools.length > 0 ? "conversation" : "aside";
    const old = this.caches[use];
    if (old?.window === window) return old.sequence;
    this.caches[use] = undefined;
    await old?.sequence.context.dispose();
    const context = await this.model.createContext({ contextSize: Math.min(window, this.facts.trainedWindow) });
    return (this.caches[use] = { window, sequence: context.getSequence() }).sequence;
  }

  /** A hybrid model can rewind only to a checkpoint. One after the system prompt lets a new session start there. */
  private async markHead(sequence: Sequence, prompt: number[], other: number[]): Promise<void> {
    const parting = prompt.findIndex((token, index) => token !== other[index]);
    const head = prompt.slice(0, Math.max(0, parting));
    if (!sequence.needsCheckpoints || sequence.compareContextTokens(head).firstDifferentIndex >= head.length) return;
    await sequence.clearHistory();
    await sequence.evaluateWithoutGeneratingNewTokens(head);
    await sequence.takeCheckpoint();
  }

  async complete(completion: Completion, emit: (...parts: ReplyPart[]) => void, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { system, tools, messages, sampling } = completion;
    const functionsWith = (schemaOf: (schema: object) => object): Functions | undefined =>
      tools[0] &&
      Object.fromEntries(
        tools.map(({ name, description, parameters }) => [name, { description, params: schemaOf(parameters) }]),
      );
    // The prompt shows the real schemas, and the grammar gets those that it can use.
    const availableFunctions = functionsWith((schema) => schema);
    const chatWrapper = Object.create(this.wrapper) as Wrapper;
    chatWrapper.generateContextState = (options) =>
      this.wrapper.generateContextState({ ...options, availableFunctions });
    const tokensOf = (chatHistory: Turn[]): number[] =>
      chatWrapper.generateContextState({ chatHistory }).contextText.tokenize(this.model.tokenizer);

    const history = historyOf(system, messages);
    const prompt = tokensOf(history);
    const sequence = await this.sequenceFor(completion);
    const window = Math.min(sequence.contextSize, completion.window);
    const message = `The prompt of ${prompt.length} tokens leaves no room in the window of ${window}.`;
    const overflow = new ModelError(message, { kind: "overflow", window, promptTokens: prompt.length });
    const room = window - prompt.length - MARGIN;
    if (room <= 0) throw overflow;
    // When its strategy throws, the library cuts the history in its own way and goes on. Only an abort stops it.
    const full = new AbortController();
    function refuseToShift(): never {
      full.abort(overflow);
      throw overflow;
    }

    const { usedInputTokens: readBefore, usedOutputTokens: writtenBefore } = sequence.tokenMeter;
    const shared = sequence.compareContextTokens(prompt).firstDifferentIndex;
    await this.markHead(sequence, prompt, tokensOf(historyOf(system, [{ role: "user", content: "\0", timestamp: 0 }])));
    const chat = new this.library.LlamaChat({ contextSequence: sequence, chatWrapper });
    let calls = 0;
    let read: number | undefined;
    function send(part: ReplyPart): void {
      read ??= sequence.tokenMeter.usedInputTokens - readBefore;
      emit(part);
    }
    const { metadata } = await chat
      .generateResponse(history, {
        functions: functionsWith(grammarSchemaOf),
        maxTokens: Math.min(completion.maxTokens, room),
        budgets: { thoughtTokens: completion.thinkingTokens },
        // What Qwen advises for code, which must be free to repeat itself.
        temperature: Number(sampling.temperature ?? 0.6),
        topP: Number(sampling.top_p ?? 0.95),
        topK: Number(sampling.top_k ?? 20),
        seed: sampling.seed as number | undefined,
        repeatPenalty: false,
        contextShift: { strategy: refuseToShift },
        signal: AbortSignal.any([signal, full.signal]),
        onResponseChunk: ({ text, segmentType }) =>
          text && send({ type: segmentType === "thought" ? "thinking" : "text", text }),
        onFunctionCallParamsChunk({ callIndex: call, functionName: name, paramsChunk: json }) {
          if (call === calls) send({ type: "call", call: calls++, name });
          send({ type: "arguments", call, json });
        },
      })
      .finally(() => chat.dispose());

    // After a rewind to a checkpoint, more was read than the tokens that differ. The meter also counts a call's marks.
    const cacheRead = Math.max(0, Math.min(shared, prompt.length - (read ?? 0) + MARGIN));
    const output = sequence.tokenMeter.usedOutputTokens - writtenBefore;
    emit(
      { type: "usage", input: prompt.length - cacheRead, cacheRead, cacheWrite: 0, output },
      { type: "finish", reason: metadata.stopReason === "maxTokens" ? "length" : "stop" },
    );
  }
}
