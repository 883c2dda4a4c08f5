import type { Cairn } from "../../api/extension.ts";
import type { Handler } from "./shapes.ts";

/** One run of a pi factory. What it registers is held until there is a session, so a factory that throws leaves nothing. */
export class Link {
  readonly path: string;
  readonly cwd: string;
  /** What was registered for pi's terminal alone, and is passed over. */
  readonly undrawn = new Set<string>();
  readonly trustHandlers = new Set<Handler>();
  /** The calls of this step after which the extension wants no further request. */
  readonly terminating = new Set<string>();
  /** pi's `ctx`, once there is a session. */
  context: object = {};
  private attached: Cairn | undefined;
  private readonly held: ((cairn: Cairn) => void)[] = [];

  constructor(path: string, cwd: string) {
    this.cwd = cwd;
    this.path = path;
  }

  get cairn(): Cairn {
    if (this.attached) return this.attached;
    throw new Error(`${this.path} uses the session while it is loading. Do that in a session_start handler.`);
  }

  register(add: (cairn: Cairn) => void): void {
    if (this.attached) add(this.attached);
    else this.held.push(add);
  }

  attach(cairn: Cairn, context: object): void {
    this.context = context;
    this.attached = cairn;
    for (const add of this.held.splice(0)) add(cairn);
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
