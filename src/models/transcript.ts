import type { ModelMessage } from "../api/model.ts";

/** The wire text of one message, in parts, since joining would copy it. It may look at the message's neighbours, but must always give the same answer. */
export type Encode = (messages: readonly ModelMessage[], index: number) => string[];

const MIN_BLOCK_BYTES = 64 * 1024;

/** Keyed by first message, so that the bytes live exactly as long as their conversation. */
const transcripts = new WeakMap<ModelMessage, Transcript>();

/** The bytes of all messages, encoding only those that are new. `style` must change whenever `encode` does. */
export function encodeOnce(messages: readonly ModelMessage[], style: string, encode: Encode): Buffer[] {
  if (!messages[0]) return [];
  let transcript = transcripts.get(messages[0]);
  if (transcript?.style !== style) transcripts.set(messages[0], (transcript = new Transcript(style)));
  return transcript.update(messages, encode);
}

/** No byte is ever moved or written twice, since a socket may still be sending it. */
class Transcript {
  readonly style: string;
  readonly #messages: ModelMessage[] = [];
  /** Where each message ends, counted from the start of the first. */
  readonly #ends: number[] = [];
  readonly #spans: { block: Buffer; start: number; end: number }[] = [];
  #block = Buffer.alloc(0);
  #used = 0;

  constructor(style: string) {
    this.style = style;
  }

  update(messages: readonly ModelMessage[], encode: Encode): Buffer[] {
    const known = this.#messages;
    const changed = known.findIndex((message, index) => message !== messages[index]);
    if (changed >= 0) this.#keepFirst(changed);
    messages.slice(known.length).forEach((message) => {
      const texts = encode(messages, known.length);
      this.#ends.push(texts.reduce((size, text) => size + this.#append(text, size), this.#size));
      known.push(message);
    });
    return this.#spans.map(({ block, start, end }) => block.subarray(start, end));
  }

  get #size(): number {
    return this.#ends.at(-1) ?? 0;
  }

  #keepFirst(count: number): void {
    let excess = this.#size;
    this.#messages.length = this.#ends.length = count;
    excess -= this.#size;
    while (excess > 0) {
      const last = this.#spans.at(-1)!;
      const cut = Math.min(excess, last.end - last.start);
      last.end -= cut;
      excess -= cut;
      if (last.end === last.start) this.#spans.pop();
    }
  }

  /** Returns the bytes added to the `size` that there are. */
  #append(text: string, size: number): number {
    // Three bytes for each UTF-16 unit is the most that text can take, so it seldom has to be measured.
    const room = this.#block.length - this.#used;
    if (text.length * 3 > room && Buffer.byteLength(text) > room) {
      this.#block = Buffer.allocUnsafeSlow(Math.max(Buffer.byteLength(text), size, MIN_BLOCK_BYTES));
      this.#used = 0;
    }
    const start = this.#used;
    this.#used += this.#block.write(text, start);
    const last = this.#spans.at(-1);
    if (last?.block === this.#block && last.end === start) last.end = this.#used;
    else this.#spans.push({ block: this.#block, start, end: this.#used });
    return this.#used - start;
  }
}
