import type { Cairn, ExtensionFlags } from "../../api/extension.ts";
import type { Handler, PiFlag } from "./shapes.ts";

/** One run of a pi factory. What it registers is held until there is a session, so a factory that throws leaves nothing. */
export class Link {
  readonly path: string;
  readonly cwd: string;
  /** What was registered for pi's terminal alone, and is passed over. */
  readonly undrawn = new Set<string>();
  readonly flags = new Map<string, PiFlag>();
  readonly trustHandlers = new Set<Handler>();
  /** The calls of this step after which the extension wants no further request. */
  readonly terminating = new Set<string>();
  /** pi's `ctx`, once there is a session. */
  context: object = {};
  private attached: Cairn | undefined;
  private isClosed = false;
  private givenFlags: ExtensionFlags = {};
  private readonly held: Record<"now" | "last", ((cairn: Cairn) => void)[]> = { now: [], last: [] };

  constructor(path: string, cwd: string) {
    this.cwd = cwd;
    this.path = path;
  }

  get cairn(): Cairn {
    if (this.isClosed) throw new Error(`${this.path} uses a session that has ended. Clean up in session_shutdown.`);
    if (this.attached) return this.attached;
    throw new Error(`${this.path} uses the session while it is loading. Do that in a session_start handler.`);
  }

  register(add: (cairn: Cairn) => void, turn: "now" | "last" = "now"): void {
    if (this.attached) add(this.attached);
    else this.held[turn].push(add);
  }

  attach(cairn: Cairn, context: object, flags: ExtensionFlags): void {
    [this.attached, this.context, this.givenFlags] = [cairn, context, flags];
    for (const add of [...this.held.now, ...this.held.last]) add(cairn);
    // Added while the session closes, so that it comes after every handler of session_shutdown.
    cairn.onClose(() => cairn.onClose(() => void (this.isClosed = true)));
  }

  flag(name: string): string | boolean | undefined {
    return this.flags.has(name) ? (this.givenFlags[name] ?? this.flags.get(name)!.default) : undefined;
  }

  activeTools(): string[] {
    return this.cairn.session.tools().flatMap(({ tool, isOn }) => (isOn ? tool.name : []));
  }

  unsupported(what: string): Error {
    return new Error(`Cairn does not support ${what}, which ${this.path} uses.`);
  }

  /** Gives `object` the rest of pi's members, each of which fails by name. */
  lacking<Known extends object>(object: Known, label: string, names: string): Known {
    for (const name of names.split(" "))
      Object.defineProperty(object, name, {
        get: () => {
          throw this.unsupported(`${label}.${name}`);
        },
      });
    return object;
  }
}
