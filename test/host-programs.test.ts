import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { editOutside } from "../src/app/terminal/programs.ts";
import { resolveSecret } from "../src/config/secrets.ts";
import { runOnHost } from "../src/system/host-command.ts";
import { scratchFolder } from "./support/scratch.ts";

test("the user's own commands tell Windows' shell not to look for programs in the project", async () => {
  vi.stubEnv("NoDefaultCurrentDirectoryInExePath", undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cwd = scratchFolder({
    "told.cjs": `process.env.NoDefaultCurrentDirectoryInExePath ? console.log("told") : process.exit(1)`,
  });
  const command = `"${process.execPath}" "${join(cwd, "told.cjs")}"`;
  expect(await resolveSecret(`!${command}`, "the key")).toBe("told");
  await expect(runOnHost(command, { cwd, env: {}, input: "" })).resolves.toBeUndefined();
  expect(await editOutside("draft", command)).toBe("draft");
});
