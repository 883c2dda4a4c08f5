import type { Post } from "../../api/controls.ts";
import type { Content } from "../../protocol/messages.ts";
import type { Link } from "./link.ts";
import { type Delivery, logged, partsOf, type PiMessage, postOf } from "./shapes.ts";

/** The members of `pi` that add to the log. `runOwnCommand` says whether the extension has a command of that name. */
export function sendersOf(link: Link, runOwnCommand: (name: string, args: string) => boolean): object {
  let forNextRun: Post[] | undefined;
  function keepForNextRun(post: Post): void {
    if (!forNextRun) link.cairn.hook("beforeRun", () => ({ messages: forNextRun?.splice(0) }));
    (forNextRun ??= []).push(post);
  }

  function record(customType: string, data: unknown): void {
    if (customType.startsWith("cairn:")) throw new Error(`The type ${customType} is Cairn's own.`);
    link.cairn.session.record(customType, logged(data));
  }

  return {
    appendEntry: record,
    sendMessage(message: PiMessage, { deliverAs = "steer", triggerTurn }: Delivery = {}) {
      const { session } = link.cairn;
      const post = postOf(message);
      // It only carries details for a renderer, and a server may refuse a message with nothing in it.
      if (!post.text.trim() && !post.images && !triggerTurn) record(post.custom!.customType, post.custom!.details);
      else if (deliverAs === "nextTurn") keepForNextRun(post);
      else session.send(post, (triggerTurn ?? session.signal()) ? deliverAs : "aside");
    },
    sendUserMessage(content: string | Content[], { deliverAs, expandPromptTemplates }: Delivery = {}) {
      const { session } = link.cairn;
      const post = partsOf(content);
      const [, name, args = ""] = (expandPromptTemplates && /^\/(\S+)\s*(.*)/s.exec(post.text)) || [];
      if (name && runOwnCommand(name, args)) return;
      // Commands such as /permissions carry the user's authority.
      if (session.slashCommands().some((command) => command.name === name && command.source === "extension"))
        throw link.unsupported(`running /${name}, which is not the extension's own, through pi.sendUserMessage`);
      session.send(
        { ...post, isPrompt: true, expands: expandPromptTemplates },
        deliverAs === "steer" ? "steer" : "followUp",
      );
    },
  };
}
