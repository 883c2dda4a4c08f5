import type { Readable } from "node:stream";
import type { Response } from "../../protocol/commands.ts";
import type { Connection } from "../../protocol/connection.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { HostIo } from "../io.ts";
import { eventLine, responseLine } from "../json-lines.ts";
import { Outlet, whenAborted } from "../outlet.ts";
import { LineSplitter } from "./lines.ts";

const MAX_LINE_MB = 32;

/** `--mode rpc`: commands on stdin, responses and events on stdout. The end of stdin aborts whatever is under way. */
export async function runRpc(connection: Connection, stdin: Readable, io: HostIo): Promise<void> {
  const stdout = new Outlet(io.stdout, io.stop);
  const ended = new AbortController();
  whenAborted(stdout.stopped, () => ended.abort());
  const unsubscribe = connection.subscribe((event) => {
    if (event.type === "extension_ui_request" && event.method === "quit") ended.abort();
    return stdout.write(eventLine(event));
  });
  const respond = (response: Response): void => void stdout.write(responseLine(response));
  const unanswered = new Set<Promise<void>>();

  const lines = new LineSplitter(MAX_LINE_MB * 1024 * 1024, {
    onLine(line) {
      const answered = carryOut(connection, line, respond).finally(() => unanswered.delete(answered));
      unanswered.add(answered);
    },
    onTooLong(start) {
      const error = `The line is longer than the limit of ${MAX_LINE_MB} MB, and was dropped.`;
      respond(refusal(fieldIn(start, "id"), fieldIn(start, "type") ?? "parse", error));
    },
  });
  await readLines(stdin, lines, ended.signal);
  await shutDown(connection, unanswered);
  unsubscribe();
  await stdout.flush();
}

async function readLines(stdin: Readable, lines: LineSplitter, stop: AbortSignal): Promise<void> {
  const onData = (chunk: Buffer): void => lines.push(chunk);
  await new Promise<void>((resolve) => {
    whenAborted(stop, resolve);
    stdin.on("data", onData).on("end", resolve).on("error", resolve);
  });
  stdin.off("data", onData).pause();
  if (stdin.readableEnded) lines.endLine();
}

async function carryOut(connection: Connection, line: string, respond: (response: Response) => void): Promise<void> {
  // Trimming also takes off a CR and a byte order mark.
  const text = line.trim();
  if (text === "") return;
  let record: Record<string, unknown> | null;
  try {
    record = JSON.parse(text) as typeof record;
  } catch (error) {
    return respond(refusal(undefined, "parse", `The line is not JSON: ${messageOf(error)}`));
  }
  // An id is the client's own affair. Some use numbers, and get the same back.
  const id = typeof record?.id === "string" || typeof record?.id === "number" ? (record.id as string) : undefined;
  const command = record?.type;
  if (typeof command !== "string")
    return respond(refusal(id, "parse", `A command is an object with a "type", such as {"type":"get_state"}.`));

  const wantsResponse = command !== "extension_ui_response";
  try {
    const data = await connection.send(record as { type: string });
    if (wantsResponse) respond({ id, type: "response", command, success: true, data });
  } catch (error) {
    if (wantsResponse) respond(refusal(id, command, messageOf(error)));
  }
}

function refusal(id: string | undefined, command: string, error: string): Response {
  return { id, type: "response", command, success: false, error };
}

/** A plain text field from the start of a record, ahead of any nested value. */
function fieldIn(start: string, name: string): string | undefined {
  return new RegExp(`^\\s*\\{(?:[^"{[]|"(?:[^"\\\\]|\\\\.)*")*?"${name}"\\s*:\\s*"([^"\\\\]*)"`).exec(start)?.[1];
}

/** Nobody is left to answer a dialog, and a command that is still being carried out may yet start a run. */
async function shutDown(connection: Connection, unanswered: Set<Promise<void>>): Promise<void> {
  const dismiss = ({ id }: { id: string }): void =>
    void connection.send({ type: "extension_ui_response", id, cancelled: true });
  const abort = (): Promise<unknown> =>
    Promise.allSettled([connection.send({ type: "abort_bash" }), connection.send({ type: "abort" })]);
  const unsubscribe = connection.subscribe((event) => {
    if (event.type === "extension_ui_request") dismiss(event);
    if (event.type === "agent_start") void abort();
  });
  connection.snapshot("recent").dialogs.forEach(dismiss);
  await Promise.all([abort(), ...unanswered]);
  await abort();
  unsubscribe();
}
