// Loaded before the program that is measured. It reports at exit, and on SIGUSR2 if garbage can be collected.
const { readdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");

const MS_PER_TICK = 10;

function report(figures) {
  const file = process.env.BENCH_REPORT;
  writeFileSync(`${file}.new`, JSON.stringify(figures));
  renameSync(`${file}.new`, file);
}

process.on("exit", () => {
  const { userCPUTime, systemCPUTime } = process.resourceUsage();
  const [childUser, childSystem] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13);
  report({
    "CPU ms": (userCPUTime + systemCPUTime) / 1000 + (Number(childUser) + Number(childSystem)) * MS_PER_TICK,
    "peak MB": /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] / 1024,
  });
});

if (globalThis.gc)
  process.on("SIGUSR2", () => {
    const { user, system } = process.cpuUsage();
    const resident = process.memoryUsage.rss();
    globalThis.gc();
    report({
      cpuMs: (user + system) / 1000,
      "resident MB": resident / 2 ** 20,
      "live heap MB": process.memoryUsage().heapUsed / 2 ** 20,
      "open files": readdirSync("/proc/self/fd").length - 1,
    });
  });
