import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/ship/*.test.ts"],
    // They build, install and compress.
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
    reporters: "verbose",
  },
});
