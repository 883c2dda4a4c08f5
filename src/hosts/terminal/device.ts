import { ProcessTerminal } from "@earendil-works/pi-tui/dist/terminal.js";

type Deliver = (data: string) => void;

/** Nobody types the next key this soon after Enter. */
const BURST_MS = 15;

/** The Windows console passes a paste on as keys, so each of its line ends would send the message. */
export function keepingPastesWhole(deliver: Deliver): Deliver {
  let held: NodeJS.Timeout | undefined;
  return (data) => {
    if (held) deliver("\n");
    clearTimeout(held);
    held = undefined;
    if (data !== "\r") return deliver(data);
    held = setTimeout(() => {
      held = undefined;
      deliver(data);
    }, BURST_MS);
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
