import type { Fields } from "../options.ts";

/** From the `model_info` of `/api/show`. Ollama silently lowers `num_ctx` to this. */
export function trainedWindowIn(info: Fields = {}): number {
  return Number(info[`${String(info["general.architecture"])}.context_length`]) || Infinity;
}
