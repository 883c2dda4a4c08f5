import type { Static } from "typebox";
import { Type } from "./type.ts";

const text = Type.Optional(Type.String());
/** Ports and switches are often written without quotes. */
const values = Type.Optional(Type.Record(Type.String(), Type.Union([Type.String(), Type.Number(), Type.Boolean()])));

/** An entry of `mcpServers`. Values of `env` and `headers` may hold `${NAME}`, or be a `!command`. */
export const MCP_SERVER_SCHEMA = Type.Object({
  type: Type.Optional(Type.Enum(["stdio", "http", "streamable-http", "streamableHttp"])),
  command: Type.Optional(Type.String({ minLength: 1 })),
  args: Type.Optional(Type.Array(Type.String())),
  env: values,
  cwd: text,
  url: text,
  headers: values,
  oauth: Type.Optional(
    Type.Object({
      clientId: text,
      clientSecret: text,
      clientName: text,
      clientMetadataUrl: text,
      clientRegistration: Type.Optional(Type.Enum(["auto", "dcr"])),
      scope: text,
      callbackPort: Type.Optional(Type.Integer({ minimum: 1, maximum: 65_535 })),
      callbackUrl: text,
      authServerMetadataUrl: text,
    }),
  ),
  description: text,
  enabled: Type.Optional(Type.Boolean()),
  /** What Cline and Cursor write. */
  disabled: Type.Optional(Type.Boolean()),
  /** In seconds. */
  timeout: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 2_000_000 })),
  protocol: Type.Optional(Type.Enum(["auto", "2026-07-28"])),
  /** Only `hidden` changes anything, since every other tool is reached in the same way. */
  exposure: text,
  toolExposure: Type.Optional(Type.Record(Type.String(), Type.String())),
});

export type McpServerConfig = Static<typeof MCP_SERVER_SCHEMA>;
