import type { Lane } from "../../protocol/entries.ts";
import type { Attachment } from "../../protocol/page.ts";
import { type ShellCommand, shellCommandIn, slashCommandIn } from "../../view/typed.ts";
import { t } from "../i18n/index.ts";
import type { SessionContext } from "../session/context.ts";
import { send } from "../state/api.ts";

export interface Prompt {
  text: string;
  attachments: Attachment[];
}

async function runShell(session: SessionContext, shell: ShellCommand): Promise<void> {
  session.shell = shell.command;
  await send(session.id, { type: "bash", ...shell }).finally(() => (session.shell = undefined));
}

/** `lane` matters only if a run is under way when the prompt arrives. */
export async function sendPrompt(
  session: SessionContext,
  { text, attachments }: Prompt,
  lane: Lane = "steer",
): Promise<void> {
  const { id } = session;
  session.sent++;
  const [shell, slash] = [shellCommandIn(text.trim()), slashCommandIn(text.trim())];
  if (shell || slash?.name === "compact") {
    if (attachments.length > 0) throw new Error(t("This command takes no attachments."));
    await (shell
      ? runShell(session, shell)
      : send(id, { type: "compact", customInstructions: slash!.args || undefined }));
    return;
  }
  // A slip in a command's name would cost a request.
  if (slash?.isSure && !(await send(id, { type: "get_commands" })).commands.some(({ name }) => name === slash.name))
    throw new Error(t("There is no command /{name}.", { name: slash.name }));
  if (!session.isRunning) await sendCheck(session);
  await send(id, {
    type: "prompt",
    message: text,
    images: attachments.flatMap((file) =>
      file.type === "image" ? { type: file.type, data: file.data, mimeType: file.mimeType } : [],
    ),
    attachments: attachments.flatMap((file) => (file.type === "text" ? { name: file.name, text: file.text } : [])),
    streamingBehavior: lane,
  });
}

/** For words that are nowhere else any more: if they are refused, they go back to the composer. */
export async function sendOrReturn(session: SessionContext, prompt: Prompt, lane?: Lane): Promise<void> {
  await sendPrompt(session, prompt, lane).catch((error: unknown) => {
    session.returned = prompt;
    throw error;
  });
}

/** An empty field is sent too, or a check that went with a refused prompt would hold the next run. */
export async function sendCheck({ id, check }: SessionContext): Promise<void> {
  const sent = send(id, { type: "set_checks", checks: check.trim() ? [check.trim()] : [] });
  // With --kit there are no checks to clear.
  await (check.trim() ? sent : sent.catch(() => {}));
}
