import { ProcessTerminal } from "@earendil-works/pi-tui/dist/terminal.js";
import { asPaste } from "./editor.ts";

type Deliver = (data: string) => void;

/** Nobody types the next key this soon after another. */
const BURST_MS = 15;
const AS_TEXT = new Map([
  ["\r", "\n"],
  ["\t", asPaste("\t")],
]);

/** The Windows console passes a paste on as keys, so its line ends would send the message, and its tabs complete paths. */
export function keepingPastesWhole(deliver: Deliver): Deliver {
  let held: { text: string; timer: NodeJS.Timeout } | undefined;
  return (data) => {
    if (held) deliver(held.text);
    clearTimeout(held?.timer);
    held = undefined;
    const text = AS_TEXT.get(data);
    if (!text) return deliver(data);
    const timer = setTimeout(() => {
      held = undefined;
      deliver(data);
    }, BURST_MS);
    held = { text, timer };
  };
}

/** The process's terminal, with a say in each key before the drawing library has it. */
export class Device extends ProcessTerminal {
  private readonly onInput: (data: string, forward: Deliver) => void;

  constructor(onInput: (data: string, forward: Deliver) => void) {
    super();
    this.onInput = onInput;
  }

  override start(forward: Deliver, onResize: () => void): void {
    // The editor drops the other control characters of a paste, but would print these.
    const deliver: Deliver = (data) => this.onInput(data.replace(/[\x80-\x9f]/g, ""), forward);
    super.start(process.platform === "win32" ? keepingPastesWhole(deliver) : deliver, onResize);
  }
}
