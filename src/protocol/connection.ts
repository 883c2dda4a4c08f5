import type { AnswerTo, CommandOf, CommandType } from "./commands.ts";
import type { NumberedEvent } from "./events.ts";
import type { View } from "./view.ts";

/** A listener that returns a promise is saying "slow down": the run waits for it before it produces more. */
export type Listener = (event: NumberedEvent) => void | Promise<void>;

/** The three operations that every host has. */
export interface Connection {
  /**
   * Validates and carries out a command. Rejects with the reason if it is refused.
   * A prompt's answer means accepted, and comes before the first event of its run.
   */
  send<Name extends CommandType>(command: CommandOf<Name> & { type: Name }): Promise<AnswerTo<Name>>;
  send(command: { type: string } & Record<string, unknown>): Promise<unknown>;
  subscribe(listener: Listener): () => void;
  /** A copy of the screen state as of the latest event. A `recent` one may lack the rows before the last compaction. */
  snapshot(reach?: "whole" | "recent"): View;
}
