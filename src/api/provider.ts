import type { Model } from "../protocol/models.ts";
import type { Adapter } from "./model.ts";

/** A provider of `models.json`. Its fields take the place of those that the file gives under the same name. */
export interface Provider {
  baseUrl?: string;
  api?: string;
  /** A key, `$VARIABLE` or `!command`. */
  apiKey?: string;
  headers?: Record<string, string>;
  compat?: Record<string, unknown>;
  models?: (Pick<Model, "id"> & Partial<Omit<Model, "provider">>)[];
  /** A wire format of its own, in place of `api`. Then `baseUrl` may be left out. */
  stream?: Adapter;
}
