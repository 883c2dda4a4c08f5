import type { Standing } from "../../protocol/page.ts";
import type { Tone } from "../../protocol/panels.ts";
import { askText } from "./ask-text.ts";
import { isBusy } from "./dock.ts";
import { mark, muted } from "./paint.ts";
import { confirm, pick } from "./picker.ts";
import { line } from "./text.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

const TONES: Partial<Record<Standing, Tone>> = {
  verified: "good",
  unmet: "bad",
  failed: "bad",
  blocked: "warning",
  interrupted: "warning",
  elsewhere: "active",
};

function age(at: number): string {
  const minutes = Math.floor((Date.now() - at) / 60_000);
  if (minutes < 60) return minutes < 1 ? t("now") : t("{n}m", { n: minutes });
  return minutes < 24 * 60
    ? t("{n}h", { n: Math.floor(minutes / 60) })
    : t("{n}d", { n: Math.floor(minutes / (24 * 60)) });
}

export async function chooseSession(ui: Ui): Promise<unknown> {
  const { screen, connection, view } = ui;
  const machine = await ui.surroundings.machine();
  for (let scope: "project" | "all" = "project"; ;) {
    const rows = (await machine.sessions(scope)).map((session) => ({
      value: session,
      label: `${mark(TONES[session.standing] ?? "muted")} ${line(session.title) || t("Untitled")}`,
      aside: muted(`${scope === "all" ? line(session.cwd.split(/[\\/]/).at(-1)!) : ""}  ${age(session.updatedAt)}`),
    }));
    const { key, value: session } =
      (await pick(screen, {
        title: t(scope === "all" ? "Sessions of all projects" : "Sessions"),
        rows: () => rows,
        search: {},
        keys: [
          ["tui.input.tab", t(scope === "all" ? "this project" : "all projects")],
          ["app.session.rename", t("rename")],
          ["app.session.delete", t("delete")],
        ],
      })) ?? {};
    if (key === "tui.input.tab") scope = scope === "all" ? "project" : "all";
    else if (!session) return;
    else if (key === "app.session.rename") {
      const name = (await askText(screen, { title: t("Rename"), input: "line", value: session.title }))?.trim();
      if (name && session.id === view.session.id) await connection.send({ type: "set_session_name", name });
      else if (name) machine.renameSession(session.id, name);
    } else if (key) {
      const body = (): string[] => [` ${line(session.title)}`];
      if (await confirm(screen, t("Delete this session?"), { body, selected: 1 })) machine.removeSession(session.id);
    } else if (!isBusy(view) || (await confirm(screen, t("Stop the work, and leave this session?"))))
      return connection.send({ type: "switch_session", sessionPath: session.file });
  }
}
