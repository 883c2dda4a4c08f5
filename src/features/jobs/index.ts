import type { Extension } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import { Type } from "../../protocol/type.ts";

/** Shows background jobs to the user, and tells the model when one has ended. */
export const jobs: Extension = {
  name: "jobs",
  setup(cairn) {
    const watcher = lazy(async () => new (await import("./watcher.ts")).Watcher(cairn));
    // Only a reload finds jobs, and a launch with this hook builds its prompt twice.
    if (cairn.env.shell.jobs().length > 0)
      cairn.hook("opened", async () => (await watcher()).takeOver().then(() => undefined));
    cairn.hook("result", async ({ call, result }) => {
      if (cairn.env.shell.jobs().length > 0) await (await watcher()).learnFrom(call, result);
    });
    cairn.addClientCommand({
      type: "get_jobs",
      fields: {},
      run: async () => ({ jobs: await (await watcher()).list() }),
    });
    cairn.addClientCommand<{ jobId: number }>({
      type: "stop_job",
      fields: Type.Object({ jobId: Type.Integer() }),
      run: async ({ jobId }) => (await watcher()).stop(jobId),
    });
    cairn.addSlashCommand({
      name: "jobs",
      description: "List background jobs, or stop one: /jobs stop 1",
      run: async (args) => (await watcher()).command(args),
    });
  },
};
