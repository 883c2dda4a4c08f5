// One scripted server for a parent and its subagents, who are told apart by their briefs.
import { contentOf, inOrder, type Reply, type Script, type SeenRequest } from "./model.ts";

type Replies = (Reply | Script)[];

export const isChild = ({ body }: SeenRequest) => contentOf(body.messages[0]).includes("You are a subagent");

/** The requests of the subagent whose first brief holds `word`. */
export const requestsOf = (requests: SeenRequest[], word: string) =>
  requests.filter((request) => isChild(request) && contentOf(request.body.messages[1]).includes(word));

export const parentRequests = (requests: SeenRequest[]) =>
  requests.filter((request) => !isChild(request) && request.body.tools);

/** `children` is keyed by a word of each brief. A request with no tools is the reviewer's. */
export function family(parent: Replies, children: Record<string, Replies>, reviewer?: Script): Script {
  const own = inOrder(parent);
  const scripts = Object.entries(children).map(([word, replies]) => ({ word, script: inOrder(replies) }));
  return (request, response) => {
    if (!request.body.tools) return reviewer!(request, response);
    const script = isChild(request) ? scripts.find(({ word }) => requestsOf([request], word)[0])!.script : own;
    return script(request, response);
  };
}

export const agents = (...calls: object[]): Reply => ({ calls: calls.map((args) => ["agent", args]) });
export const hang: Script = () => {};

/** A reply that is held back until `open` is called. */
export function held(reply: Reply) {
  let open!: () => void;
  let arrive!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  const arrived = new Promise<void>((resolve) => (arrive = resolve));
  const script: Script = () => (arrive(), opened.then(() => reply));
  return { script, open, arrived };
}
