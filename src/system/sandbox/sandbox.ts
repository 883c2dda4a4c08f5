import { join, resolve } from "node:path";
import { isWithin } from "../../api/paths.ts";
import type { Sandbox } from "../../api/sandbox.ts";
import { thisHost } from "../shell/program.ts";
import type { Confine } from "../shell/shell.ts";
import type { Confinement } from "./confined.ts";
import { type Places, Policy } from "./policy.ts";
import { type Means, probe } from "./probe.ts";

export interface SystemSandbox extends Sandbox {
  /** Where the host keeps what commands see at an absolute path. The two differ only in /tmp. */
  locate: (path: string) => string;
  /** Absent when the user has turned the sandbox off. */
  confine: Confine | undefined;
}

const TURNED_OFF: Means = { sandbox: "none", reason: "It was turned off with --no-sandbox." };

/** Looks at nothing and starts nothing until it is asked something. */
export function createSandbox(places: Places, state: "on" | "off"): SystemSandbox {
  let madePolicy: Policy | undefined;
  let foundMeans = state === "off" ? TURNED_OFF : undefined;
  const policy = (): Policy => (madePolicy ??= new Policy(places));
  const means = (): Means => (foundMeans ??= probe(thisHost));
  let confined: Confinement | undefined;
  const confine: Confine = async (program, options) =>
    (confined = await (await import("./confined.ts")).confinedCommands(means(), policy(), program, options));

  return {
    confine: state === "on" ? confine : undefined,
    protection() {
      const found = means();
      return found.sandbox === "none" ? found : { sandbox: found.sandbox };
    },
    accessTo(path) {
      const access = policy().accessTo(path);
      if (access !== "read" || !policy().isTemporary(path)) return access;
      return means().sandbox === "bubblewrap" ? "hidden" : "write";
    },
    locate(path) {
      const isPrivate = isWithin(path, "/tmp") && policy().isTemporary(path) && means().sandbox === "bubblewrap";
      return isPrivate ? join(policy().temporary, path.slice("/tmp".length)) : path;
    },
    async protect(glob) {
      policy().globs.push((await import("./globs.ts")).compileGlob(glob, places.cwd));
    },
    async protectedPaths() {
      const [{ pathsMatching }, { Tree }] = await Promise.all([import("./globs.ts"), import("./tree.ts")]);
      return pathsMatching(policy().globs, new Tree());
    },
    allowReading: (path) => policy().show(resolve(path)),
    network: async () => confined?.network?.() ?? { ports: [], holds: () => false },
    isListenerNew: async (port, since) => (await import("./listener.ts")).isListenerNew(port, since),
    isInstall: async (command) =>
      means().sandbox !== "none" && (await import("./install.ts")).parseInstall(command) !== undefined,
  };
}
