import { SessionLog } from "../core/log/session-log.ts";
import { renderHtml } from "../hosts/html/export.ts";
import type { SessionRecord } from "../protocol/events.ts";
import { UsageError } from "../protocol/outcome.ts";
import { createFiles } from "../system/files.ts";
import { viewOf } from "../view/reduce.ts";
import { ChildLogs } from "./children/logs.ts";
import { peekAt } from "./sessions.ts";

/** `log` is the session's own, which alone has the subagents of a session that is kept in memory. */
export function htmlOf(session: SessionRecord, log?: SessionLog): string {
  const view = viewOf(session, 0);
  const logs = log
    ? new ChildLogs(log)
    : session.file && view.subagents.length > 0 && new ChildLogs(peekAt(session.file));
  return renderHtml({ ...view, subagents: logs ? view.subagents.map((row) => logs.withView(row)) : view.subagents });
}

/** Resolves with the path written. */
export async function exportHtml(
  session: SessionRecord,
  cwd: string,
  output: string | undefined,
  log?: SessionLog,
): Promise<string> {
  const files = createFiles(cwd);
  const path = files.resolve(output ?? `cairn-session-${session.id.replace(/[^\w.-]/g, "-")}.html`);
  if (path.endsWith(".jsonl")) throw new UsageError(`${path} looks like a session. Export to an .html file.`);
  await files.write(path, Buffer.from(htmlOf(session, log)));
  return path;
}

export function recordOfFile(file: string): SessionRecord {
  const { header, name, branch } = peekAt(file);
  return {
    id: header.id,
    file,
    cwd: header.cwd,
    name,
    thinkingLevel: "off",
    entries: branch,
    queue: { steering: [], followUp: [] },
  };
}
