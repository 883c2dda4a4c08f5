// Cairn in a program of your own: work until a check passes. Usage: npx jiti sdk.ts "Fix the test" "npm test"
import { createAgentSession, exitCodeOf } from "cairn-agent";

const [prompt = "Make the tests pass.", check = "npm test"] = process.argv.slice(2);
const { session } = await createAgentSession({ checks: [check] });
session.subscribe((event) => {
  if (event.type === "tool_execution_end") console.log(`${event.toolName}: ${event.outcome}`);
});

const outcome = await session.prompt(prompt);
await session.waitForIdle();
console.log(outcome?.status === "completed" ? outcome.verdict : outcome?.reason);
await session.dispose();
process.exitCode = outcome && exitCodeOf(outcome);
