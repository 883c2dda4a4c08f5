// The configured servers of one session.
import type { Cairn } from "../../api/extension.ts";
import type { McpHost, McpLink, McpServer } from "../../api/mcp.ts";
import type { ToolServer } from "../../api/tool.ts";
import { isHidden } from "./exposure.ts";
import { panelOf } from "./panel.ts";
import { type Status, statusOf } from "./status.ts";

export interface Held {
  server: McpServer;
  link: McpLink;
  release(): Promise<void>;
}

function toolServerOf(cairn: Cairn, { server, link }: Pick<Held, "server" | "link">): ToolServer {
  return {
    name: server.name,
    description: server.config.description,
    get instructions() {
      return link.state.kind === "ready" ? link.state.offer.instructions : undefined;
    },
    tools: async () => (await import("./tools.ts")).toolsOf(cairn, server, link, await link.offer()),
  };
}

export class Servers {
  readonly host: McpHost;
  held: Held[] = [];
  faults: string[] = [];
  private readonly cairn: Cairn;
  private withdrawals: (() => void)[] = [];

  constructor(cairn: Cairn, host: McpHost) {
    this.cairn = cairn;
    this.host = host;
    cairn.onClose(async () => {
      await Promise.all(this.held.splice(0).map((held) => held.release()));
    });
    cairn.hook("input", (text) => {
      const [invocation = "", name, prompt = ""] = /^\/([^\s:]+):(\S+)/.exec(text) ?? [];
      const held = this.held.find(({ server }) => server.name === name && server.isEnabled && !server.fault);
      return (
        held && import("./prompts.ts").then(({ expand }) => expand(cairn, held, prompt, text.slice(invocation.length)))
      );
    });
  }

  async start(): Promise<void> {
    await this.read();
    for (const message of [...this.faults, ...this.held.flatMap(({ server }) => server.fault ?? [])])
      this.cairn.ui.show({ method: "notify", notifyType: "warning", message });
  }

  /** Takes up the files as they are now. A server whose entry is the same keeps its connection. */
  async read(): Promise<void> {
    const { cairn, host } = this;
    const { servers, faults } = await host.read();
    const before = this.held;
    // A server that is off is held under another entry, so that its process ends.
    this.held = servers.map((server) => ({
      server,
      ...host.hold({ ...server, config: { ...server.config, enabled: server.isEnabled } }, () => this.publish()),
    }));
    this.faults = faults;
    for (const withdraw of this.withdrawals) withdraw();
    this.withdrawals = this.held
      .filter(({ server }) => server.isEnabled && !server.fault && !isHidden(server.config))
      .map((held) => cairn.addToolServer(toolServerOf(cairn, held)));
    this.publish();
    await Promise.all(before.map((held) => held.release()));
  }

  statuses(): Status[] {
    return this.cairn.env.keys.hide(this.held.map(({ server, link }) => statusOf(server, link.state)));
  }

  private publish(): void {
    const { ui } = this.cairn;
    if (ui.interactive) ui.publish("mcp", panelOf(this.statuses(), this.faults));
  }
}
