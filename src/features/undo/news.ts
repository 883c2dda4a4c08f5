import type { Cairn } from "../../api/extension.ts";
import type { Note } from "../../api/notes.ts";
import { abridged } from "../../api/wording.ts";
import { lastMark } from "../../protocol/entries.ts";

const TOLD = "cairn:undo-told";
const MOST_NAMES = 12;

/** Tells of the undos, by any process, since this conversation began or last heard of one. */
export async function untoldUndos({ session, env }: Cairn): Promise<Note[]> {
  const entries = session.outline();
  const since = lastMark(entries, TOLD) ?? Date.parse(entries[0]?.timestamp ?? "");
  const undos = (await (await env.project.checkpoints()).list()).filter(
    ({ kind, at }) => kind === "undo" && at > since,
  );
  if (!undos[0]) return [];
  session.record(TOLD, undos[0].at);

  const paths = [
    ...new Set(undos.flatMap((undo) => undo.paths.filter(({ isFolder }) => !isFolder).map(({ path }) => path))),
  ];
  const names = abridged(paths, MOST_NAMES);
  if (undos.some(({ changedHistory }) => changedHistory)) names.push("git's branches or index");
  const what = names.length > 0 ? `This changed or removed: ${names.join(", ")}. ` : "";
  const text = `The user used undo on earlier work. ${what}Read files again before relying on them. Don't redo the work unless asked.`;
  return [{ kind: "undo", text }];
}
