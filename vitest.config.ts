import { defineConfig } from "vitest/config";

const shared = { setupFiles: "test/support/seed.ts", testTimeout: 60_000, hookTimeout: 60_000 };
const env = { CAIRN_DISCOVER: "none" };

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    // Most tests wait on child processes, so more workers than cores pays.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...shared,
          name: "product",
          include: ["src/**/*.test.ts", "test/**/*.test.ts"],
          exclude: ["test/live/**", "test/ship/**", "test/kernel.test.ts"],
          env,
        },
      },
      // The kernel's tests again, with every feature switched off.
      {
        test: {
          ...shared,
          name: "kernel",
          include: ["test/{kernel,loop,window,crash}.test.ts"],
          env: { ...env, WITHOUT_FEATURES: "1" },
        },
      },
    ],
  },
});
