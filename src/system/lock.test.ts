import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { claim } from "./lock.ts";
import { secondsRunning } from "./process-age.ts";

vi.mock("./process-age.ts", { spy: true });

function withTicket(ticket: string, ageSeconds = 0) {
  const path = join(scratchFolder(), "file");
  mkdirSync(`${path}.lock`);
  writeFileSync(join(`${path}.lock`, ticket), "");
  const then = Date.now() / 1000 - ageSeconds;
  utimesSync(join(`${path}.lock`, ticket), then, then);
  return path;
}

test("a claim excludes others, in its own process too, and leaves nothing behind", () => {
  const folder = scratchFolder();
  const first = claim(join(folder, "file"));
  expect(claim(join(folder, "file"))).toEqual({ heldBy: `process ${process.pid}` });
  if ("release" in first) first.release();
  expect(readdirSync(folder)).toEqual([]);
});

test("a process id that was reused holds nothing", () => {
  expect(claim(withTicket(`${process.pid}+1+x+${hostname()}`))).toHaveProperty("release");
});

test("where tickets have no start time, a process that is younger than the holder's silence holds nothing", () => {
  const ticket = `${process.pid}++x+${hostname()}`;
  expect(claim(withTicket(ticket, process.uptime() + 600))).toHaveProperty("release");
  expect(claim(withTicket(ticket, 5))).toHaveProperty("heldBy");
});

test("a holder that is suspended keeps its claim", () => {
  const path = withTicket(`${process.pid}++x+${hostname()}`, 60);
  vi.mocked(secondsRunning).mockReturnValueOnce(90).mockReturnValueOnce(Number.NaN);
  expect([claim(path), claim(path)]).toEqual(Array(2).fill({ heldBy: `process ${process.pid}` }));
});

test("a holder on another machine counts for as long as it shows life", () => {
  expect(claim(withTicket("7+1+x+elsewhere", 5))).toEqual({ heldBy: "process 7 on elsewhere" });
  expect(claim(withTicket("7+1+x+elsewhere", 60))).toHaveProperty("release");
});
