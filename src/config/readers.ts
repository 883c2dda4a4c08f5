// The fronts of skills and prompt templates. Their code loads only when there is a file to read.
import type { Cairn, Extension } from "../api/extension.ts";
import { lazy } from "../api/lazy.ts";
import type { Resource, ResourceKind } from "../protocol/resources.ts";

function reading(kind: ResourceKind, load: (cairn: Cairn) => Promise<(added: Resource[]) => Promise<void>>): Extension {
  return {
    name: kind,
    setup(cairn) {
      const reader = lazy(() => load(cairn));
      return cairn.readResources(kind, async (added) => (await reader())(added));
    },
  };
}

export const skills = reading("skills", async (cairn) => (await import("./skills.ts")).skillReader(cairn));
export const templates = reading("prompts", async (cairn) => (await import("./templates.ts")).templateReader(cairn));
