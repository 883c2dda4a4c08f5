import type { Source } from "./events.ts";
import { partsOf, postOf } from "./shapes.ts";

/** What a handler may edit in place of returning a prompt. Cairn's own prompt has no sections, so these only add. */
interface PromptOptions {
  cwd: string;
  selectedTools: string[];
  skills: { name: string; description?: string }[];
  sections: Record<string, string>;
  promptGuidelines: string[];
  appendSystemPrompt: string;
  forceSystemPrompt?: string;
}

function promptFrom(system: string, options: PromptOptions): string {
  const parts = [
    system,
    options.promptGuidelines.map((line) => `- ${line}`).join("\n"),
    options.appendSystemPrompt,
    ...Object.entries(options.sections).map(([name, text]) => `<${name}>\n${text}\n</${name}>`),
  ];
  return options.forceSystemPrompt ?? parts.filter(Boolean).join("\n\n");
}

export const beforeAgentStart: Source = (cairn, raise, link) =>
  cairn.hook("beforeRun", async ({ message, system }) => {
    const { session } = cairn;
    const activeTools = link.activeTools();
    const options: PromptOptions = {
      cwd: cairn.env.cwd,
      selectedTools: [...activeTools],
      skills: session
        .slashCommands()
        .flatMap(({ name, description, source }) =>
          source === "skill" ? { name: name.replace("skill:", ""), description } : [],
        ),
      sections: {},
      promptGuidelines: [],
      appendSystemPrompt: "",
    };
    link.lacking(options, "systemPromptOptions", "contextFiles hiddenTools toolSnippets toolGuidelines");
    const { text: prompt, images } = partsOf(message.content);
    const cause = message.role === "user" ? { prompt, images } : { message: structuredClone(message) };

    const answer = await raise(
      { messageType: message.role, ...cause, systemPrompt: system, systemPromptOptions: options },
      { getSystemPrompt: () => promptFrom(system, options), isIdle: () => false },
    );
    if (options.selectedTools.join() !== activeTools.join()) session.chooseTools(options.selectedTools);
    const next = answer?.systemPrompt ?? promptFrom(system, options);
    return { system: next === system ? undefined : next, messages: answer?.message && [postOf(answer.message)] };
  });
