import type { Panel, PanelAction, PanelRow, Tone } from "../../protocol/panels.ts";
import type { McpCommand } from "./commands.ts";
import type { Status } from "./status.ts";

const TONES: Record<Status["state"], Tone> = {
  "not started": "muted",
  starting: "active",
  connected: "good",
  "needs sign-in": "warning",
  failed: "bad",
  invalid: "bad",
  off: "muted",
};

const ADD: PanelAction = {
  label: "Add a server",
  command: { type: "mcp", action: "add" },
  confirm: "A server runs as you, outside the sandbox. Add only one that you trust.",
  fields: [
    { name: "name", label: "Name", input: "line", placeholder: "github", required: true },
    { name: "target", label: "Command or address", input: "line", placeholder: "npx -y some-server", required: true },
    { name: "values", label: "Environment variables or headers", input: "lines", placeholder: "TOKEN=${MY_TOKEN}" },
    { name: "description", label: "What it is for, to tell the model", input: "line" },
  ],
};

function rowOf({ name, state, transport, target, source, tools, error }: Status): PanelRow {
  const button = (label: string, action: McpCommand["action"], confirm?: string): PanelAction => ({
    label,
    command: { type: "mcp", action, name },
    confirm,
  });
  const isOn = state !== "off" && state !== "invalid";
  const actions = [
    state === "needs sign-in" && button("Sign in", "login"),
    isOn && state !== "starting" && button(state === "not started" ? "Connect" : "Reconnect", "reconnect"),
    state === "connected" && transport === "http" && button("Sign out", "logout"),
    source && state !== "invalid" && (isOn ? button("Turn off", "disable") : button("Turn on", "enable")),
    source && button("Remove", "remove", `Remove ${name} from ${source}?`),
  ];
  const more = state === "needs sign-in" ? "" : (error ?? tools.join(", "));
  return {
    id: name,
    text: name,
    badge: state,
    tone: TONES[state],
    detail: `${target}\n${more}`.trim(),
    actions: actions.flatMap((action) => action || []),
  };
}

export function panelOf(statuses: Status[], faults: string[]): Panel {
  const broken = faults.map((text): PanelRow => ({ id: text, text, badge: "invalid", tone: "bad" }));
  return { kind: "list", title: "MCP servers", rows: [...broken, ...statuses.map(rowOf)], actions: [ADD] };
}
