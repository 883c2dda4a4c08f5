// The session on screen. Events are reduced as they come, outside Vue, and drawn once a frame.
import { markRaw, shallowRef } from "vue";
import type { Presence, Preview, Push } from "../../protocol/page.ts";
import type { Subagent } from "../../protocol/subagents.ts";
import type { View } from "../../protocol/view.ts";
import { reduce } from "../../view/reduce.ts";

export const shown = shallowRef<{ view: View; presence: Presence } | { missing: string }>();

const NO_PREVIEW: Preview = { model: undefined, context: undefined, permissions: undefined, panels: [] };

let latest: { view: View; presence: Presence } | undefined;
let frame: number | undefined;
/** The copy of the transcript that was last drawn, for as long as only deltas have come. */
let drawnItems: View["items"] | undefined;

/** A subagent's view changes in place too, so it is copied again whenever it has had an event. */
const drawnSubagents = new WeakMap<Subagent, Subagent>();

function copyOf(subagent: Subagent): Subagent {
  const { view } = subagent;
  const drawn = drawnSubagents.get(subagent);
  if (!view) return subagent;
  if (drawn?.view?.seq === view.seq) return drawn;
  const copy = {
    ...subagent,
    view: markRaw({ ...view, items: [...view.items], draft: view.draft && [...view.draft] }),
  };
  drawnSubagents.set(subagent, copy);
  return copy;
}

function draw(): void {
  frame = undefined;
  if (!latest) return;
  const { view, presence } = latest;
  drawnItems ??= [...view.items];
  const subagents = view.subagents.map(copyOf);
  shown.value = {
    presence,
    view: markRaw({ ...view, subagents, items: drawnItems, draft: view.draft && [...view.draft] }),
  };
}

export function forgetShown(): void {
  shown.value = latest = drawnItems = undefined;
}

/** False if events were missed. */
export function applyPush(push: Extract<Push, { id: string }>): boolean {
  if (push.type === "missing") {
    forgetShown();
    shown.value = { missing: push.reason };
  } else if (push.type === "snapshot") {
    // Until the preview that follows, the last one stays, so that nothing blinks.
    const { model, context, permissions, panels = [] } = latest?.view ?? {};
    if (push.presence !== "awake" && !push.view.model)
      Object.assign(push.view, { model, context, permissions, panels });
    [latest, drawnItems] = [push, undefined];
    draw();
  } else if (push.type === "preview") {
    if (latest) Object.assign(latest.view, NO_PREVIEW, push.preview);
    draw();
  } else if (latest) {
    for (const event of push.events) {
      if (event.seq > latest.view.seq + 1) return false;
      reduce(latest.view, event);
      if (event.type !== "message_update" && event.type !== "subagent_event") drawnItems = undefined;
    }
    frame ??= requestAnimationFrame(draw);
  }
  return true;
}
