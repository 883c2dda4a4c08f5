import { callsOf, isBroken, type Message, textOf } from "../protocol/messages.ts";

/** Follows the messages of a run, and holds its final answer so far. */
export class Answer {
  text = "";
  /** The pieces that the output limit cut off, which the next reply carries on from. */
  #start = "";

  add(message: Message): void {
    if (message.role === "user") this.text = this.#start = "";
    if (message.role === "custom" && message.customType === "cairn:continue") this.#start = this.text;
    if (message.role !== "assistant") return;
    if (isBroken(message)) {
      this.text = this.#start;
      return;
    }
    // The words that come with a shown fix are the last, if it works.
    const isWorking = callsOf(message).some(({ repairs }) => repairs?.[0]?.kind !== "shown");
    this.text = isWorking ? "" : this.#start + textOf(message.content);
    this.#start = "";
  }
}
