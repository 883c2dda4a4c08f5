import type { Post } from "../../api/controls.ts";
import type { Content } from "../../protocol/messages.ts";
import type { Link } from "./link.ts";
import { type Delivery, partsOf, type PiMessage, postOf } from "./shapes.ts";

/** `pi.sendMessage` and `pi.sendUserMessage`. `runOwnCommand` says whether the extension has a command of that name. */
export function sendersOf(link: Link, runOwnCommand: (name: string, args: string) => boolean): object {
  let forNextRun: Post[] | undefined;
  function keepForNextRun(post: Post): void {
    if (!forNextRun) link.cairn.hook("beforeRun", () => ({ messages: forNextRun?.splice(0) }));
    (forNextRun ??= []).push(post);
  }

  return {
    sendMessage(message: PiMessage, { deliverAs = "steer", triggerTurn }: Delivery = {}) {
      const { session } = link.cairn;
      if (deliverAs === "nextTurn") keepForNextRun(postOf(message));
      else session.post(postOf(message), (triggerTurn ?? session.signal()) ? deliverAs : "aside");
    },
    sendUserMessage(content: string | Content[], { deliverAs, expandPromptTemplates }: Delivery = {}) {
      const { session } = link.cairn;
      const post = partsOf(content);
      const [, name, args = ""] = (expandPromptTemplates && /^\/(\S+)\s*(.*)/s.exec(post.text)) || [];
      if (name && runOwnCommand(name, args)) return;
      // Commands such as /permissions carry the user's authority.
      if (session.slashCommands().some((command) => command.name === name && command.source === "extension"))
        throw link.unsupported(`running /${name}, which is not the extension's own, through pi.sendUserMessage`);
      session.post({ ...post, expands: expandPromptTemplates }, deliverAs === "steer" ? "steer" : "followUp");
    },
  };
}
