// A small model that is sent back to work seldom thinks of reading, and can't choose among many failures.
// So it is handed one file at a time.
import type { Cairn } from "../../api/extension.ts";
import { pathIn } from "../../api/paths.ts";
import type { Room } from "../../api/room.ts";
import { textOf } from "../../protocol/messages.ts";
import { blamedIn, mentionedIn, Sources } from "./blame.ts";
import { isOwnSource } from "./paths.ts";
import type { Run } from "./run.ts";

/** Then the other failing files get their turn, so that one hard file doesn't hold up the rest. */
const TRIES_IN_A_ROW = { byCalls: 2, byCodeBlocks: 1 };
/** Of the size at which the context is compacted. */
const SHARE = 0.15;
const MOST_TOKENS = 3000;

export interface Lead {
  path: string;
  /** How often it has been handed over before. */
  tries: number;
  /** The latest push was about another file. */
  isTurn: boolean;
  /** Where several files fail: this one's part of the output, and how many others there are. */
  part?: { output: string; others: number };
}

/** The files that one run has been sent back to. */
export class Suspects {
  /** Those that the model changed, and those that then stopped failing. */
  readonly changed = new Set<string>();
  readonly cleared = new Set<string>();
  private readonly tries = new Map<string, number>();
  private latest: string | undefined;
  private readonly cairn: Cairn;
  private readonly run: Run;

  constructor(cairn: Cairn, run: Run) {
    this.cairn = cairn;
    this.run = run;
  }

  /** The file to look at next, of the project's `files`. */
  leadIn(output: string, files: readonly string[]): { lead?: Lead; blamed: string[] } {
    const { env, session } = this.cairn;
    const fromRoot = (name: string): string => pathIn(env.cwd, env.files.resolve(name)) ?? "";
    const sources = new Sources(files.filter(isOwnSource), fromRoot);
    const requested = sources.namedIn(session.userWords().at(-1) ?? "");
    const parts = blamedIn(output, sources, requested);
    const blamed = [...parts.keys()];
    const inARow = TRIES_IN_A_ROW[this.run.shownFixes.size > 0 ? "byCodeBlocks" : "byCalls"];
    const turns = (path: string): number => Math.floor((this.tries.get(path) ?? 0) / inARow);
    const [first] = parts.values();
    const mentioned = mentionedIn(output, sources);
    const [path] =
      blamed.length > 1
        ? blamed.toSorted((a, b) => turns(a) - turns(b))
        : [
            ...mentionedIn(first ?? "", sources),
            ...mentioned.filter((each) => requested.includes(each)),
            ...blamed,
            ...mentioned,
            ...sources.testedIn(output),
            ...requested,
          ];
    if (path === undefined) return { blamed };
    const own = parts.get(path)?.trimEnd() ?? "";
    // pytest tells its failures first, and names their files only in a summary at the end.
    const isSummary = !own.includes("\n") && output.indexOf(first ?? "") > output.length / 2;
    const part = blamed.length > 1 ? { output: isSummary ? output : own, others: blamed.length - 1 } : undefined;
    return {
      lead: { path, tries: this.tries.get(path) ?? 0, isTurn: path !== (this.latest ?? path), part },
      blamed: [...blamed, path],
    };
  }

  /** The file of the latest push, if the model has changed it and it is, for the first time, not among the `failing`. */
  clear(failing: readonly string[]): string | undefined {
    const path = this.latest;
    if (path === undefined || !this.run.written.has(this.cairn.env.files.resolve(path))) return undefined;
    this.changed.add(path);
    if (failing.includes(path) || this.cleared.has(path)) return undefined;
    this.cleared.add(path);
    return path;
  }

  /** Counts a try. Gives the file's text, if that is small and the guard lets it be read. */
  async handOver({ path, tries }: Lead, room: Room): Promise<string | undefined> {
    const { session } = this.cairn;
    const signal = session.signal();
    this.latest = path;
    this.tries.set(path, tries + 1);
    if (!signal || !session.offers("read")) return undefined;
    const { outcome, result } = await session.runTool({ name: "read", args: { path } }, { by: "tool", signal });
    const text = textOf(result.content).trimEnd();
    const isWhole = outcome === "succeeded" && result.source?.kind === "lines" && !result.source.more;
    const fits = room.measure(text) <= Math.min(MOST_TOKENS, (session.contextUsage()?.trigger ?? 0) * SHARE);
    return isWhole && fits ? text : undefined;
  }
}
