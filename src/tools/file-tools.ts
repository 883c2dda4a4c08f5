// Loaded at every launch, so it holds definitions only. Their words are paid for in every request.
import type { Extension } from "../api/extension.ts";
import type { Files } from "../api/files.ts";
import type { Tool, ToolContext, ToolResult } from "../api/tool.ts";
import type { ToolDefinition } from "../api/model.ts";
import { lazy } from "../api/lazy.ts";
import { followSightings } from "./sightings.ts";

/** What a call works on. */
export interface Target {
  files: Files;
  /** Absolute, with symlinks resolved. */
  path: string;
  /** The path as the model wrote it. */
  name: string;
  /** The session that the call is part of. A subagent's is not its parent's, though they share `files`. */
  sessionId: string;
  /** The fingerprint that the file had when the model last saw it. */
  lastSeen(): string | undefined;
}

interface Implementation<Args> {
  execute: (target: Target, args: Args, context: ToolContext) => Promise<ToolResult>;
  preview?: (target: Target, args: Args) => Promise<string>;
}

interface FileTool<Args> extends ToolDefinition {
  optional?: boolean;
  effect: "read" | "write";
  load: () => Promise<Implementation<Args>>;
}

const string = { type: "string" };
const integer = { type: "integer" };
const boolean = { type: "boolean" };

function object(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
}

export const fileTools: Extension = {
  name: "files",
  setup(cairn) {
    const sightings = followSightings(cairn);

    function add<Args extends { path?: string }>({ effect, load, ...definition }: FileTool<Args>): void {
      const { files } = cairn.env;
      const implementation = lazy(load);
      const pathOf = (args: Args): string => files.resolve(args.path || ".");
      const targetOf = (args: Args, path: string): Target => {
        return {
          files,
          path,
          name: args.path || ".",
          sessionId: cairn.session.id,
          lastSeen: () => sightings().get(path),
        };
      };
      const tool: Tool<Args> = {
        ...definition,
        effects: (args) => [{ kind: effect, path: pathOf(args) }],
        async execute(args, context) {
          const { execute } = await implementation();
          const [authorized] = context.effects ?? [];
          const path = authorized?.kind === effect ? authorized.path : pathOf(args);
          if (files.resolve(path) !== path) throw new Error(`${path} has just become a symlink. Try again.`);
          return execute(targetOf(args, path), args, context);
        },
      };
      if (effect === "write") {
        // A call that can't be previewed will fail, and says why then.
        tool.preview = async (args) =>
          (await implementation()).preview?.(targetOf(args, pathOf(args)), args).catch(() => undefined);
      }
      cairn.addTool(tool);
    }

    add({
      name: "read",
      description: "Read a whole file or image. Leave out offset and limit (lines) unless a result was cut.",
      parameters: object({ path: string }, { offset: integer, limit: integer }),
      effect: "read",
      load: () => import("./read.ts"),
    });
    add({
      name: "write",
      description: "Create a file or replace all of it.",
      parameters: object({ path: string, content: string }),
      effect: "write",
      load: () => import("./write.ts"),
    });
    add({
      name: "edit",
      description: "Change parts of a file. Copy each oldText exactly from the file; it must occur only once.",
      parameters: object({
        path: string,
        edits: { type: "array", items: object({ oldText: string, newText: string }) },
      }),
      effect: "write",
      load: () => import("./edit.ts"),
    });
    add({
      name: "grep",
      description: "Search in files for a regular expression. glob picks files, such as *.ts. context: lines around.",
      parameters: object(
        { pattern: string },
        { path: string, glob: string, ignoreCase: boolean, literal: boolean, context: integer, limit: integer },
      ),
      optional: true,
      effect: "read",
      load: () => import("./grep.ts"),
    });
    add({
      name: "find",
      description: "Find files by a glob pattern, such as *.ts or src/**/*.json.",
      parameters: object({ pattern: string }, { path: string, limit: integer }),
      optional: true,
      effect: "read",
      load: () => import("./find.ts"),
    });
    add({
      name: "ls",
      description: "List a folder.",
      parameters: object({}, { path: string, limit: integer }),
      optional: true,
      effect: "read",
      load: () => import("./ls.ts"),
    });
  },
};
