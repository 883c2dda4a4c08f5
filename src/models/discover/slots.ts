import type { Access } from "../../api/model.ts";
import type { Model } from "../../protocol/models.ts";
import { getJson } from "./get.ts";
import { withKey } from "./listing.ts";
import { isNearby, llamaPropsPath, rootOf, type StudioModel } from "./servers.ts";

const PATIENCE_MS = 2000;

/** How many conversations a local server works on at once. Nothing if it is far away or doesn't say. */
export async function askForSlots(model: Model, access: () => Promise<Access>): Promise<number | undefined> {
  if (model.api === "embedded") return 1;
  if (!isNearby(model.baseUrl)) return undefined;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const ask = <Shape>(path: string): Promise<Partial<Shape>> =>
    access()
      .then((given) =>
        getJson<Shape>(new URL(`${rootOf(model.baseUrl)}/${path}`), withKey(model, { access: given, signal })),
      )
      .catch(() => ({}));
  const [llama, studio, olderStudio, ollama] = await Promise.all([
    ask<{ total_slots: number }>(llamaPropsPath(model.id)),
    ask<{ models: StudioModel[] }>("api/v1/models"),
    ask<{ data: unknown[] }>("api/v0/models"),
    ask<{ models: unknown[] }>("api/tags"),
  ]);
  const instances = Array.isArray(studio.models) ? studio.models.flatMap((one) => one?.loaded_instances ?? []) : [];
  const told = llama.total_slots ?? instances.find((instance) => instance?.id === model.id)?.config?.parallel;
  if (typeof told === "number" && told >= 1) return Math.floor(told);
  // Ollama doesn't tell, and has one unless it was started otherwise. So has an older LM Studio.
  return model.api === "ollama" || Array.isArray(ollama.models ?? studio.models ?? olderStudio.data) ? 1 : undefined;
}
