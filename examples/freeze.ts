// A guard rule, a command and a panel: after /freeze PATH, write and edit are refused there.
import { sep } from "node:path";
import type { Extension } from "cairn-agent";

export default {
  name: "freeze",
  setup(cairn) {
    // The log outlives a reload and a restart, so the state is kept there.
    const frozen = cairn.session
      .entries()
      .flatMap((entry) => (entry.type === "custom" && entry.customType === "freeze" ? String(entry.data) : []));
    const show = () =>
      cairn.ui.publish("frozen", { title: "Frozen", kind: "list", rows: frozen.map((id) => ({ id, text: id })) });
    if (frozen.length > 0) show();

    cairn.addSlashCommand({
      name: "freeze",
      description: "Keep write and edit away from a file or folder",
      run(args) {
        const path = cairn.env.files.resolve(args.trim());
        frozen.push(path);
        cairn.session.record("freeze", path);
        show();
      },
    });

    // Any denial wins. What a shell command writes is no effect: for that, see cairn.env.sandbox.protect.
    cairn.hook("authorize", ({ effects = [] }) => {
      const written = effects.flatMap((effect) => (effect.kind === "write" ? effect.path + sep : []));
      const path = frozen.find((folder) => written.some((file) => file.startsWith(folder + sep)));
      return path ? { verdict: "deny", reason: `The user has frozen ${path}.` } : undefined;
    });
  },
} satisfies Extension;
