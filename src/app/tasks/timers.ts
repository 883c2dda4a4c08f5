import { existsSync } from "node:fs";
import { Store } from "../../features/tasks/state.ts";
import type { Timer } from "../../protocol/tasks.ts";
import { journalsOfAllProjects } from "../../system/journal.ts";

/**
 * The waits of every project that have not ended, the soonest first. To wake one, open its session and send `resume`.
 * A session that a live process holds is listed too, and refuses to be opened.
 */
export function pendingTimers(home: string): (Timer & { sessionFile: string })[] {
  return journalsOfAllProjects(home)
    .flatMap((journal) => {
      try {
        return [...new Store(journal).state.timers.values()];
      } catch {
        // One project's journal must not keep the others asleep. Opening that project says what is wrong.
        return [];
      }
    })
    .filter((timer): timer is Timer & { sessionFile: string } => existsSync(timer.sessionFile ?? ""))
    .sort((a, b) => a.due - b.due);
}
