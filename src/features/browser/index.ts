import type { BrowserDriver } from "../../api/browser.ts";
import type { Cairn, Extension } from "../../api/extension.ts";
import type { Browser } from "./browser.ts";

export type LoadDriver = (cairn: Cairn) => Promise<BrowserDriver>;

/** The model reaches it through the `mcp` tool. Nothing else of it loads before then. */
export function browser(loadDriver: LoadDriver): Extension {
  return {
    name: "browser",
    setup(cairn) {
      let loading: Promise<Browser> | undefined;
      const loaded = (): Promise<Browser> =>
        (loading ??= import("./browser.ts").then(async ({ Browser }) => new Browser(cairn, await loadDriver(cairn))));
      cairn.addToolServer({
        name: "browser",
        description: "Open web pages, local servers and the project's HTML files",
        usualTool: "open",
        tools: async () => (await loaded()).tools,
      });
      cairn.addSlashCommand({
        name: "browser",
        description: "Open an address in Cairn's browser and take over, to log in",
        run: async (address) => (await loaded()).viewer.takeOver(address.trim()),
      });
      cairn.onClose(async () => (await loading)?.close());
    },
  };
}
