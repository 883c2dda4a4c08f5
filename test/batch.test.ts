// The arguments come from the Job that ships, so what is documented is what is tested.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { bash, call, failWith, say } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import { createWorld, parseLines, type World } from "./support/world.ts";

const job: any = loadAll(readFileSync("deploy/job.yaml", "utf8")).find(({ kind }: any) => kind === "Job");
const { command, args } = job.spec.template.spec.containers[0];
const RIGHTS: string[] = command.slice(command.indexOf("cairn") + 1);
const JOB: string[] = [...RIGHTS, ...args];
const files = { "package.json": JSON.stringify({ scripts: { test: "test -f fixed" } }) };
const FIX = call("write", { path: "fixed", content: "" });
const SLOW = bash("echo once >> begun; sleep 60");

async function evict(world: World, signal: NodeJS.Signals) {
  const { child, ended } = world.start(JOB);
  child.stdin.end();
  await until(() => existsSync(join(world.cwd, "begun")));
  child.kill(signal);
  return ended;
}

test("the image passes the same rights as the Job", () => {
  expect(JSON.parse(/^ENTRYPOINT (.*)/m.exec(readFileSync("Dockerfile", "utf8"))![1]!)).toEqual(command);
});

test("P3 after kill -9 on another machine, the same command waits for the lock, resumes, and then does nothing twice", async () => {
  const world = await createWorld([SLOW, FIX], { files });
  await evict(world, "SIGKILL");
  const lock = `${world.sessionFiles()[0]}.lock`;
  const ticket = join(lock, "7+1+x+old-pod");
  renameSync(join(lock, readdirSync(lock)[0]!), ticket);
  utimesSync(ticket, new Date(), new Date());

  const restart = world.start(JOB);
  await until(() => restart.output.stderr.includes("Waiting for process 7 on old-pod"));
  utimesSync(ticket, 0, 0);
  const { code, stdout } = await restart.ended;
  expect([code, parseLines(stdout).findLast(({ type }) => type === "agent_settled").verdict]).toEqual([0, "verified"]);
  expect(world.read("begun")).toBe("once\n");
  expect(world.requests.at(-1)!.prompt.match(/<user>Fix the date parser/g)).toHaveLength(1);

  const asked = world.requests.length;
  const again = await world.run(JOB);
  expect([again.code, parseLines(again.stdout).at(-1).verdict, world.requests.length]).toEqual([0, "verified", asked]);
  // Another check makes another job, which the earlier verdict doesn't speak for.
  expect((await world.run([...JOB, "--check", "false", "--max-steps", "1"])).code).toBe(3);
});

test("a verdict is not repeated for files that have changed since", async () => {
  const world = await createWorld([FIX, say("Done."), FIX], { files });
  expect((await world.run(JOB)).code).toBe(0);
  rmSync(join(world.cwd, "fixed"));
  expect(await world.run(JOB)).toMatchObject({ code: 0, stderr: expect.stringContaining("runs again") });
  expect(world.read("fixed")).toBe("");
});

test("after SIGTERM it exits with 143, and cairn resume has the check and the rights back", async () => {
  const world = await createWorld([SLOW, say("All done."), FIX], { files });
  expect((await evict(world, "SIGTERM")).code).toBe(143);
  expect(await world.run(["resume"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("--permissions full --no-sandbox"),
  });
  expect(world.read("fixed")).toBe("");
});

test("the exit code is the verdict, and the Job gives up only on those that a restart can't mend", async () => {
  const world = await createWorld([failWith(401, "bad key")], { files });
  const codes = [];
  for (const more of [[], ["--max-steps", "1"], ["--model", "none"]])
    codes.push((await world.run([...JOB, ...more])).code);
  expect(codes).toEqual([1, 3, 2]);
  expect(job.spec.podFailurePolicy.rules.at(-1)).toMatchObject({ action: "FailJob", onExitCodes: { values: [2, 3] } });
  expect(await world.run(["batch", "Fix the date parser"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Give a name"),
  });
});
