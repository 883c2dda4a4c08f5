import type { PanelBody } from "./panels.ts";

/** How a call looks on every screen, in place of the usual. It is logged with the result, and the model never sees it. */
export interface Drawing {
  /** One line, after the tool's name. */
  title?: string;
  body?: PanelBody;
}
