// Puts a session's questions to the user.
import type { DialogAnswer } from "../../protocol/dialogs.ts";
import type { Approval } from "../../protocol/permissions.ts";
import type { OpenDialog } from "../../protocol/view.ts";
import { pathInPatch } from "../../view/patch.ts";
import { approvalQuestion, ownTitle, reasonsToAsk } from "../../view/questions.ts";
import { askText } from "./ask-text.ts";
import { drawPatch } from "./diff.ts";
import { bold, muted, paint } from "./paint.ts";
import { byWidth, choose, confirm } from "./picker.ts";
import { line, safe, wrap } from "./text.ts";
import type { Ui } from "./ui.ts";
import { known, t } from "./words.ts";

/** The reasons come first, so that what is asked for can't imitate them. */
function drawApproval(approval: Approval, cwd: string, width: number): string[] {
  const { command, patch, args, review, always } = approval;
  const reasons = [
    ...reasonsToAsk(approval, cwd).map((reason) => paint("warning", safe(known(reason)))),
    ...(review ? [muted(`${t("Reviewer")}: ${safe(known(review))}`)] : []),
    ...(always ? [muted(`${t("“Always” allows")}: ${safe(always.join(", "))}`)] : []),
  ];
  const bar = muted(" │ ");
  const subject = patch
    ? [...wrap(bold(safe(pathInPatch(patch))), width), ...drawPatch(patch, width)]
    : wrap(safe(command ?? JSON.stringify(args ?? {}, undefined, 2)), width, bar, bar);
  return [...reasons.flatMap((reason) => wrap(reason, width)), "", ...subject];
}

export async function askDialog({ screen, view }: Ui, dialog: OpenDialog, signal: AbortSignal): Promise<DialogAnswer> {
  const asker = dialog.subagentId ? `${t("Subagent {id}", { id: line(dialog.subagentId) })}: ` : "";
  const [first = "", ...rest] = (asker + safe(known(ownTitle(dialog)))).split("\n");
  if (dialog.method === "confirm") rest.push(safe(known(dialog.message)));
  const body = byWidth((width) => rest.flatMap((text) => wrap(text, width)));
  // An Enter that was meant for the message in the editor must not answer.
  const selected = screen.editor.getText() === "" ? 0 : -1;
  switch (dialog.method) {
    case "confirm":
      return { confirmed: await confirm(screen, first, { body, selected, signal }) };
    case "input":
      return {
        value: await askText(screen, { title: first, body, input: "line", placeholder: dialog.placeholder, signal }),
      };
    case "editor":
      return { value: await askText(screen, { title: first, body, input: "lines", value: dialog.prefill, signal }) };
    case "select": {
      const { approval, options } = dialog;
      const rows = options.map((value) => ({ value, label: line(known(value)) }));
      const shown = approval ? byWidth((width) => drawApproval(approval, view.session.cwd, width)) : body;
      const search = rows.length > 9 ? {} : undefined;
      const title = approval ? asker + t(approvalQuestion(approval), { tool: line(approval.tool) }) : first;
      const cancel = approval && t("refuse");
      return { value: await choose(screen, title, rows, { body: shown, cancel, search, selected, signal }) };
    }
  }
}
