// How a screen words a dialog.
import type { Approval } from "../protocol/permissions.ts";
import type { OpenDialog } from "../protocol/view.ts";

/** Without the subagent's name, which a title starts with for clients that know nothing of subagents. */
export const ownTitle = ({ title, subagentId }: OpenDialog): string =>
  subagentId ? title.slice(title.indexOf(": ") + 2) : title;

export const approvalQuestion = ({
  patch,
  command,
}: Approval): "Make this change?" | "Use {tool}?" | "Run this command?" =>
  patch ? "Make this change?" : command === undefined ? "Use {tool}?" : "Run this command?";

/** The project's files are named as the user knows them. */
export const reasonsToAsk = ({ crosses }: Approval, cwd: string): string[] =>
  crosses.map((reason) => reason.replaceAll(` ${cwd}/`, " ").replaceAll(` ${cwd}\\`, " "));
