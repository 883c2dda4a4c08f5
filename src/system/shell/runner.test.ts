import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder, until } from "../../../test/support/scratch.ts";
import { outputsIn, uniqueSleep } from "../../../test/support/shell.ts";
import type { RunOptions } from "../../api/shell.ts";
import { createKeys } from "../../config/keys.ts";
import { UNATTENDED } from "./dialects.ts";
import { createKeepers } from "./keeper.ts";
import { hostLauncher } from "./launchers.ts";
import { findShell, thisHost } from "./program.ts";
import { Runner } from "./runner.ts";

const LAUNCHERS = {
  supervisor: hostLauncher,
  keeper: (cwd, program) => createKeepers(cwd, program, { ...process.env, ...UNATTENDED }),
} satisfies Record<string, typeof hostLauncher>;

function start(kind: keyof typeof LAUNCHERS, more: { shellPath?: string; commandPrefix?: string } = {}) {
  const cwd = scratchFolder();
  const program = findShell(thisHost, more.shellPath);
  const options = { cwd, outputs: outputsIn(scratchFolder()), keys: createKeys(cwd, undefined), ...more };
  const runner = new Runner(program, options, LAUNCHERS[kind](cwd, program));
  onTestFinished(() => runner.close());
  return { cwd, runner, run: (command: string, runOptions: RunOptions = {}) => runner.run(command, runOptions) };
}

describe.each(["supervisor", "keeper"] as const)("%s", (kind) => {
  test("output comes in order, with the exit code, and no state carries over", async () => {
    const { run, cwd } = start(kind);
    expect(await run("echo a; echo b >&2; echo c; cd /; x=1; exit 3")).toEqual({
      ending: "exited",
      exitCode: 3,
      output: "a\nb\nc\n",
    });
    expect((await run('echo "$PWD[$x]"')).output).toBe(`${cwd}[]\n`);
    expect((await run("kill -9 $$")).exitCode).toBe(137);
    expect((await run("if then")).exitCode).toBe(2);
    expect((await run("")).exitCode).toBe(0);
  });

  test("P2 input is at its end, and nothing can prompt", async () => {
    const { run } = start(kind);
    expect((await run("cat; read x; echo $?")).output).toBe("1\n");
    expect((await run("read x </dev/tty")).exitCode).toBe(1);
    const commit = "git init -q && git -c user.name=a -c user.email=a@b commit --allow-empty";
    expect((await run(commit)).output).toContain("empty commit message");
  });

  test("P2 a character split across writes arrives whole", async () => {
    const pieces: string[] = [];
    const command = String.raw`printf '\xe4\xb8'; sleep 0.1; printf '\xad文'`;
    const { output } = await start(kind).run(command, { onOutput: (text) => void pieces.push(text) });
    expect([output, pieces.join("")]).toEqual(["中文", "中文"]);
  });

  test("P2 of a long output both ends are returned, and all is on disk", async () => {
    const { output, fullOutputPath } = await start(kind).run("echo first; yes 中文字 | head -n 500000; echo last");
    expect(output).toMatch(/^first\n[中文字\n]+\[\d+ bytes left out\][中文字\n]+last\n$/);
    expect(statSync(fullOutputPath!).size).toBe(5_000_011);
  });

  test("a slow listener holds the command back, and loses nothing", async () => {
    const { run, cwd } = start(kind);
    let [size, open] = [0, () => {}];
    const gate = new Promise<void>((resolve) => (open = resolve));
    const result = run("yes | head -c 5000000; touch done", { onOutput: (text) => ((size += text.length), gate) });
    await until(() => size);
    await run("sleep 0.2");
    expect(existsSync(join(cwd, "done"))).toBe(false);
    open();
    await result;
    expect(size).toBe(5_000_000);
  });

  test("a command may be longer than an argument can be, and hold any text", async () => {
    const { run } = start(kind);
    expect((await run(`wc -c <<'E'\n${"中".repeat(1_000_000)}\nE`)).output.trim()).toBe("3000001");
    expect((await run(`  printf %s ' a\\b  $x "中" \n'  `)).output).toBe(' a\\b  $x "中" \n');
    await expect(run("echo \0")).rejects.toThrow("NUL");
  });

  test("P1 a server that keeps printing lives on as a job, with a log", async () => {
    const { run } = start(kind);
    const { ending, exitCode, job } = await run("while :; do echo tick; sleep 0.02; done & echo up");
    expect([ending, exitCode]).toEqual(["exited", 0]);
    await until(() => readFileSync(job!.log, "utf8").split("tick").length > 20);
    expect((await run("echo next")).output).toBe("next\n");
    await run(job!.stopCommand);
    await job!.ended;
    expect(job!.running).toBe(false);
  });

  test.each(["nohup SLEEP >/dev/null 2>&1 &", "setsid SLEEP >/dev/null 2>&1 &", "(SLEEP &)"])(
    "P1 %s is a job that can be stopped",
    async (command) => {
      const { sleep, count } = uniqueSleep();
      const { job } = await start(kind).run(command.replace("SLEEP", sleep));
      await until(count);
      await job!.stop();
      await until(() => count() === 0);
    },
  );

  test.each([
    ["timeout", { timeoutMs: 50 }],
    ["background", { background: true }],
  ])("after a %s the command goes on as a job", async (ending, options) => {
    const { run, runner } = start(kind);
    const result = await run("echo a; until [ -e go ]; do sleep 0.02; done; echo b; exit 4", options);
    expect([result.ending, result.exitCode, runner.jobs]).toEqual([ending, undefined, [result.job]]);
    await run("touch go");
    expect(await result.job!.ended).toEqual({ exitCode: 4 });
    expect(readFileSync(result.job!.log, "utf8")).toBe("a\nb\n");
  });

  test.each(["abort", "close"])("P3 no child survives %s", async (how) => {
    const { run, runner } = start(kind);
    const { sleep, count } = uniqueSleep();
    const controller = new AbortController();
    const command = `echo begun; setsid ${sleep} & (trap '' TERM; ${sleep}) & env -i ${sleep} & ${sleep}`;
    const result = run(command, { signal: controller.signal });
    await until(() => count() === 4);
    if (how === "abort") controller.abort();
    else await runner.close();
    expect(await result).toMatchObject({ ending: "aborted", output: expect.stringContaining("begun") });
    await until(() => count() === 0, 5);
  });

  test("shellPath and commandPrefix are honoured, and a missing shell is named", async () => {
    const { run } = start(kind, { shellPath: "/bin/sh", commandPrefix: "x=7" });
    expect((await run("echo $0 $x")).output).toBe("/bin/sh 7\n");
    const missing = await start(kind, { shellPath: "/no/such/shell" }).run("true");
    expect(missing).toMatchObject({ exitCode: 127, output: expect.stringContaining("/no/such/shell") });
  });
});

test("/dev/stderr and /dev/stdout can be opened", async () => {
  const { output } = await start("supervisor").run("echo a; echo b >/dev/stderr; echo c >/dev/stdout");
  expect(output).toBe("a\nb\nc\n");
});

test("commands run side by side without mixing their output", async () => {
  const { run } = start("supervisor");
  const numbers = Array.from({ length: 12 }, (_, index) => index);
  for (const round of ["a", "b"]) {
    const results = await Promise.all(numbers.map((number) => run(`echo ${round}${number}; exit ${number}`)));
    expect(results).toEqual(
      numbers.map((exitCode) => ({ ending: "exited", exitCode, output: `${round}${exitCode}\n` })),
    );
  }
});

test("a command may signal its own group, and its children can be interrupted", async () => {
  const { run } = start("supervisor");
  expect((await run("kill 0")).exitCode).toBe(143);
  expect((await run("kill -9 0")).exitCode).toBe(137);
  expect((await run("sh -c 'kill -INT $$; echo ignored'")).output).toBe("");
});

test("when the supervisor is killed its commands end, and the next one runs", async () => {
  const { run } = start("supervisor");
  const { sleep, count } = uniqueSleep();
  const { job } = await run(`${sleep} &`);
  await run("read -r _ _ _ supervisor _ </proc/$PPID/stat; kill -9 $supervisor; sleep 100");
  await job!.ended;
  expect(count()).toBe(0);
  expect((await run("echo again")).output).toBe("again\n");
});

test("a shell that exits with 0 whatever it is given is refused, so no check can pass on it", async () => {
  await expect(start("keeper", { shellPath: "/bin/true" }).run("exit 1")).rejects.toThrow("does not run commands");
});
