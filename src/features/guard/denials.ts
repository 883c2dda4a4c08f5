import type { Cairn } from "../../api/extension.ts";

const MOST_DENIALS = 3;

/** Ends a run that keeps being refused. Tell the returned function of each step: why it was denied, or nothing. */
export function countDenials(cairn: Cairn): (denial: string | undefined) => void {
  let inARow = 0;
  cairn.on("agent_settled", () => void (inARow = 0));
  return (denial) => {
    inARow = denial === undefined ? 0 : inARow + 1;
    if (inARow < MOST_DENIALS) return;
    const reason = "Three steps in a row were denied.";
    cairn.session.stop({ status: "completed", verdict: "blocked", reason, report: denial });
  };
}
