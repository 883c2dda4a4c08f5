import type { QueueMode } from "../protocol/commands.ts";
import { type Lane, markOf } from "../protocol/entries.ts";
import { type CustomMessage, typedText, type UserMessage } from "../protocol/messages.ts";
import type { Bus } from "./bus.ts";
import type { SessionLog } from "./log/session-log.ts";

export interface Queued {
  entryId: string;
  lane: Lane;
  message: UserMessage | CustomMessage;
}

/** A subagent's report is not the user's to see in their queue, to take back, or to wait behind. */
const isReport = ({ message }: Queued): boolean => message.role === "user" && message.origin === "subagent";

/** Messages that wait for their turn. They are logged on arrival, so a crash loses none. */
export class Inbox {
  readonly modes: Record<Lane, QueueMode>;
  private queued: Queued[];
  private readonly log: SessionLog;
  private readonly bus: Bus;

  constructor(log: SessionLog, bus: Bus, modes: Record<Lane, QueueMode>) {
    this.log = log;
    this.bus = bus;
    this.modes = modes;
    const undelivered = new Map<string | undefined, Queued>();
    log.branch.forEach((entry) => {
      const queued = markOf(entry, "cairn:queued");
      if (queued) undelivered.set(entry.id, { entryId: entry.id, ...queued });
      if ("queuedAs" in entry) undelivered.delete(entry.queuedAs);
      markOf(entry, "cairn:unqueued")?.entryIds?.forEach((entryId) => undelivered.delete(entryId));
    });
    this.queued = [...undelivered.values()];
  }

  get size(): number {
    return this.queued.filter((queued) => !isReport(queued)).length;
  }

  get reports(): number {
    return this.queued.length - this.size;
  }

  get hasSteering(): boolean {
    return this.queued.some(({ lane }) => lane === "steer");
  }

  texts(): { steering: string[]; followUp: string[] } {
    const textsIn = (lane: Lane): string[] => this.inLane(lane).map(({ message }) => typedText(message));
    return { steering: textsIn("steer"), followUp: textsIn("followUp") };
  }

  add(lane: Lane, message: Queued["message"]): void {
    const { id } = this.log.mark("cairn:queued", { lane, message });
    this.set([...this.queued, { entryId: id, lane, message }]);
  }

  /** Hands over as many of a lane's messages as its mode allows. Each leaves the queue only once it is delivered. */
  deliver(lane: Lane, deliver: (queued: Queued) => void): number {
    const reports = lane === "steer" ? this.queued.filter(isReport) : [];
    const due = [...reports, ...this.inLane(lane).slice(0, this.modes[lane] === "all" ? undefined : 1)];
    for (const queued of due) {
      deliver(queued);
      this.set(this.queued.filter((other) => other !== queued));
    }
    return due.length;
  }

  clear(): void {
    if (this.size === 0) return;
    this.log.mark("cairn:unqueued", {
      entryIds: this.queued.flatMap((queued) => (isReport(queued) ? [] : queued.entryId)),
    });
    this.set(this.queued.filter(isReport));
  }

  private inLane(lane: Lane): Queued[] {
    return this.queued.filter((queued) => queued.lane === lane && !isReport(queued));
  }

  private set(queued: Queued[]): void {
    this.queued = queued;
    this.bus.emit({ type: "queue_update", ...this.texts() });
  }
}
