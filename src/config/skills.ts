import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { clipped } from "../api/clipped.ts";
import type { Cairn } from "../api/extension.ts";
import { disarmTags } from "../api/notes.ts";
import { headOf, type Room, shrunk } from "../api/room.ts";
import type { Resource, SourceInfo } from "../protocol/resources.ts";
import type { Markdown } from "./frontmatter.ts";
import { readEach } from "./resources/read.ts";
import { tagOf } from "./tag.ts";

interface Skill {
  name: string;
  description: string;
  path: string;
  /** Whether the model is told of it. */
  isOffered: boolean;
}

/** Of the room for instructions, which comes to about a twelfth of the window. */
const SHARE = 0.5;
/** Descriptions are shortened to each of these in turn, before any skill is left out. The first is the format's limit. */
const DESCRIPTION_LENGTHS = [1024, 300, 100];
const LEAD = "Skills. When one fits the task, read its file and follow it. Paths in it start from its folder.";

const linesOf = (skills: Skill[], length: number): string =>
  disarmTags(
    skills.map(({ name, path, description }) => `- ${name} (${path}): ${clipped(description, length)}\n`).join(""),
  );

/** Without descriptions, and with each shared start of a path said once. */
function namesOf(skills: Skill[]): string {
  const groups = new Map<string, string[]>();
  for (const { path } of skills) {
    const [named, below] = basename(path) === "SKILL.md" ? [dirname(path), "SKILL.md"] : [path, ""];
    const pattern = join(dirname(named), "*", below);
    groups.set(pattern, [...(groups.get(pattern) ?? []), basename(named)]);
  }
  return disarmTags([...groups].map(([pattern, names]) => `${pattern}, where * is:\n${names.join("\n")}\n`).join(""));
}

async function listing({ env }: Cairn, skills: Skill[], room: Room): Promise<string> {
  const lists = DESCRIPTION_LENGTHS.map((length) => `${LEAD}\n${linesOf(skills, length)}`);
  const fitting = lists.find((list) => room.measure(list) <= room.tokens);
  if (fitting) return fitting.trimEnd();
  // Named after its content, so that the same skills give the same prompt in every session.
  const whole = join(env.home, "cache", "skills", `${tagOf(lists[0]!)}.md`);
  await env.files.write(whole, Buffer.from(lists[0]!));
  env.sandbox.allowReading(whole);
  const remark = `<cairn:cut>There are ${skills.length} skills. All are listed in ${whole}.</cairn:cut>`;
  const head = headOf(`${LEAD}\n${namesOf(skills)}`, shrunk(room, room.tokens - room.measure(remark)));
  return head.slice(0, head.lastIndexOf("\n") + 1) + remark;
}

/** Tells the model of each skill, and makes it a command. Of two with one name, the first holds. */
export function skillReader(cairn: Cairn): (added: Resource[]) => Promise<void> {
  const { env, session, settings } = cairn;
  const skills = new Map<string, Skill>();

  function add({ fields, body }: Markdown, sourceInfo: SourceInfo): void {
    const { path, scope, origin } = sourceInfo;
    const hasFolder = basename(path) === "SKILL.md";
    const description = fields.description?.replace(/\s+/g, " ");
    // Any other Markdown file may be a README.
    if (!description && !hasFolder) return;
    if (!description) throw new Error(`${path} needs a description between two lines of --- at its top.`);
    const name = (fields.name || (hasFolder ? basename(dirname(path)) : basename(path, ".md"))).replace(/\s+/g, "-");
    const first = skills.get(name);
    if (first && realpathSync.native(first.path) === realpathSync.native(path)) return;
    if (first) throw new Error(`${path} is a second skill named ${name}, after ${first.path}.`);

    skills.set(name, { name, description, path, isOffered: !/^true$/i.test(fields["disable-model-invocation"] ?? "") });
    // A project's own folder is in sight already, and a link in it must not bring anything else into sight.
    if (scope !== "project" || origin === "package") env.sandbox.allowReading(hasFolder ? dirname(path) : path);
    const attachment = `<skill name=${JSON.stringify(name)} location=${JSON.stringify(path)}>\nPaths start from ${dirname(path)}.\n\n${body}\n</skill>`;
    cairn.addTemplate({
      name: `skill:${name}`,
      description,
      source: "skill",
      sourceInfo,
      isUnlisted: settings.enableSkillCommands === false,
      expand: (args) => ({ words: args.trim() || `/skill:${name}`, attachment }),
    });
  }

  cairn.hook("instructions", async (room) => {
    const offered = [...skills.values()].filter(({ isOffered }) => isOffered);
    if (offered.length === 0 || !(session.offers("read") || session.offers("bash"))) return undefined;
    return env.keys.hide(await listing(cairn, offered, shrunk(room, room.tokens * SHARE)));
  });
  return (added) => readEach(cairn, added, add);
}
