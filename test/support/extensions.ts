import { contentOf } from "./model.ts";
import type { World } from "./world.ts";

/** The source of an extension whose `setup` starts on line 2. */
export const extension = (name: string, body: string) =>
  `export default { name: "${name}", async setup(cairn: any) {\n${body}\n} };\n`;

/** One that adds a line to the system prompt. */
export const saying = (text: string, name = text) => extension(name, `cairn.hook("instructions", () => "${text}");`);

export const skill = (name: string, description = `About ${name}.`, more = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\n\nSteps for ${name}.\n`;

export const systemOf = (world: World) => contentOf(world.requests.at(-1)!.body.messages[0]);
export const toolsOf = (world: World): string[] =>
  world.requests.at(-1)!.body.tools.map((tool: any) => tool.function.name);

/** The upper-case words that extensions and skills have put into the system prompt of one launch. */
export async function marksOf(world: World, args: string[] = []) {
  const { code, stderr } = await world.run([...args, "-p", "hi"]);
  return { code, stderr, marks: code === 0 ? (systemOf(world).match(/\bMARK\w*/g) ?? []) : [] };
}
