// `/trust` and `/logout`. Each ends in a reload, since the session holds what it read at its start.
import { isBusy } from "./dock.ts";
import { choose } from "./picker.ts";
import { line } from "./text.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

function refuseWhileBusy({ view }: Ui): void {
  if (isBusy(view)) throw new Error(t("Stop the work first, or wait until it ends."));
}

export async function decideTrust(ui: Ui): Promise<void> {
  refuseWhileBusy(ui);
  const result = await (await ui.surroundings.machine()).askForTrust();
  if (result === "changed") await ui.connection.send({ type: "reload" }).then(() => ui.flash(t("Saved")));
  if (result === "needless") ui.tell("info", t("This project has no settings or extensions that need trust."));
  if (result === "overruled") ui.tell("info", t("--approve or --no-approve decides for this launch."));
}

export async function logOut(ui: Ui): Promise<void> {
  refuseWhileBusy(ui);
  const machine = await ui.surroundings.machine();
  const rows = (await machine.savedKeys()).map((value) => ({ value, label: line(value) }));
  if (rows.length === 0) return ui.tell("info", t("auth.json holds no key."));
  const provider = await choose(ui.screen, t("Remove a key from auth.json"), rows, { selected: -1 });
  if (provider === undefined) return;
  await machine.removeKey(provider);
  await ui.connection.send({ type: "reload" });
  ui.tell(
    "info",
    t("Removed the key of {provider}. One in models.json or the environment still applies.", { provider }),
  );
}
