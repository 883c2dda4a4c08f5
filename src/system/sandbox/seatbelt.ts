import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Access } from "../../api/sandbox.ts";
import type { Enclosure, Grant } from "./enclosure.ts";
import { lineage } from "./paths.ts";
import { hostTemporaries, type Policy, ruleFor, rulesOf } from "./policy.ts";
import type { Means } from "./probe.ts";

const text = (value: string): string => `"${value.replace(/["\\]/g, "\\$&")}"`;
const services = (names: string[]): string =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`;

/** Services that would start a program outside the sandbox, such as Launch Services, stay denied. */
const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read)",
  "(allow process-info* (target same-sandbox))",
  // A job may have been started under an earlier profile, and must still be stoppable.
  "(allow signal)",
  "(allow file-read*)",
  '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))',
  services(["system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper", "FSEvents"]),
  services(["system.logger", "logd", "system.notification_center"]),
  "(allow system-socket)",
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

const NETWORK = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  services(["SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration", "trustd.agent", "networkd"]),
];

const readOnly = (where: string): string => `(allow file-read* ${where})\n(deny file-write* ${where})`;
const CLAUSES: Record<Access, (where: string) => string> = {
  write: (where) => `(allow file-read* file-write* ${where})`,
  read: readOnly,
  locked: readOnly,
  // Tools look at each folder on the way to a path, so that much stays allowed.
  hidden: (where) => `(deny file-read* file-write* ${where})\n(allow file-read-metadata ${where})`,
};

/** The last clause that matches holds, so outer paths come first. Only in `temporary` may sockets be used. */
export function seatbeltProfile({ rules, network }: Grant, temporary: string): string {
  const guarded = rules.filter(({ access }) => access !== "write").flatMap(({ path }) => lineage(path).slice(1));
  const pinned = [...new Set(guarded)].filter((path) => ruleFor(path, rules)?.access === "write");
  return [
    ...BASE,
    ...(network ? NETWORK : []),
    `(allow network-bind network-inbound network-outbound (subpath ${text(temporary)}))`,
    ...rules
      .toSorted((a, b) => a.path.length - b.path.length)
      .map(({ path, access }) => CLAUSES[access](`(subpath ${text(path)})`)),
    ...pinned.map((path) => `(deny file-write-unlink (literal ${text(path)}))`),
  ].join("\n");
}

export function createSeatbelt(means: Extract<Means, { sandbox: "sandbox-exec" }>, { temporary }: Policy): Enclosure {
  return {
    temporary,
    plan({ rules, network }) {
      // There are no private mounts, so /tmp is the host's.
      const profile = seatbeltProfile(
        { rules: [...rulesOf("write", hostTemporaries()), ...rules], network },
        temporary,
      );
      return {
        key: profile,
        place: async (env) => ({
          start(args, folder) {
            const file = join(folder, "profile");
            const ownFolder = `${readOnly(`(subpath ${text(folder)})`)}\n(allow file-write-data (prefix ${text(join(folder, "output-"))}))`;
            writeFileSync(file, `${profile}\n${ownFolder}\n`);
            return spawn(means.sandboxExec, ["-f", file, means.bash, ...args], { cwd: "/", env, detached: true });
          },
        }),
      };
    },
    sharePorts: async () => [],
    sharedPorts: async () => undefined,
    close: async () => {},
  };
}
