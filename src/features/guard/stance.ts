import type { Cairn } from "../../api/extension.ts";
import { type Entry, lastMark } from "../../protocol/entries.ts";
import { UsageError } from "../../protocol/outcome.ts";
import {
  type Level,
  LEVELS,
  type PermissionDetails,
  type Permissions,
  type Protection,
  RULE,
  stricterOf,
} from "../../protocol/permissions.ts";
import type { Settings } from "../../protocol/settings.ts";

export interface GuardOptions {
  /** The user's own choice, which comes before any setting. */
  level?: Level;
  protect?: string[];
  /** Lets the choice outlive this session. */
  onLevel(level: Level): void;
}

const WITHOUT_SANDBOX =
  "\nThose that do more than read need approval. To let builds and tests run unattended: cairn permissions allow-builds";

function ruleProtecting(glob: string): string {
  const rule = `write(${glob})`;
  if (!RULE.test(rule))
    throw new UsageError(`--protect takes a glob with no space around it, not ${JSON.stringify(glob)}.`);
  return rule;
}

/** A session file may be anybody's, so it can only tighten. */
export function levelOf(settings: Settings, entries: readonly Entry[]): Level {
  const switched = lastMark(entries, "cairn:level")?.level;
  const logged = LEVELS.find((known) => known === switched);
  return stricterOf(settings.permissions?.level ?? "auto", logged);
}

/** Whoever writes `/tests` may mean it as `.gitignore` does. A rule that restricts must not then match nothing. */
const readingsOf = (rule: string): string[] => [
  ...new Set([rule, rule.replace(/^(read|write)\(\/(?=[^/*)])/, "$1(./")]),
];

/** The level, the rules and the protection of one session. */
export class Stance {
  level: Level;
  readonly rules: PermissionDetails["rules"];
  /** Whether a rule could stop a routine step. */
  readonly hasLimits: boolean;
  readonly since = Date.now();
  /** Each is called when the level changes. */
  readonly pending = new Set<() => void>();
  private protection: Protection | undefined;
  private readonly cairn: Cairn;
  private readonly options: GuardOptions;

  constructor(cairn: Cairn, options: GuardOptions) {
    const { allow = [], ask = [], deny = [] } = cairn.settings.permissions ?? {};
    this.cairn = cairn;
    this.options = options;
    this.level = options.level ?? levelOf(cairn.settings, cairn.session.outline());
    const denied = [...deny, ...(options.protect ?? []).map(ruleProtecting)];
    this.rules = { allow, ask: ask.flatMap(readingsOf), deny: denied.flatMap(readingsOf) };
    this.hasLimits = ask.length + this.rules.deny.length > 0;
  }

  get permissions(): Permissions {
    return { level: this.level, protection: this.protection, reviewer: this.cairn.settings.reviewModel };
  }

  get isSandboxed(): boolean {
    return this.cairn.env.sandbox.protection().sandbox !== "none";
  }

  setLevel(level: Level): void {
    if (level === this.level) return this.options.onLevel(level);
    this.cairn.session.record("cairn:level", { level });
    this.level = level;
    this.options.onLevel(level);
    this.announce();
    for (const reconsider of this.pending) reconsider();
  }

  announce(): void {
    this.cairn.ui.showPermissions(this.permissions);
  }

  /** Probes for the sandbox, and says so if there is none. */
  learnProtection(): void {
    if (this.protection) return;
    const found = (this.protection = this.cairn.env.sandbox.protection());
    this.announce();
    if (found.sandbox !== "none") return;
    const remedy = found.install ? ` To get one: ${found.install}` : "";
    const message = `There is no sandbox, so commands run with all your rights. ${found.reason}${remedy}${this.level === "full" ? "" : WITHOUT_SANDBOX}`;
    this.cairn.ui.show({ method: "notify", notifyType: "warning", message });
  }
}
