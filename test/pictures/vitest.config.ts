import { defineConfig } from "vitest/config";

// The page's pictures use the tests' scripted model and browser, so the test runner drives them.
export default defineConfig({ test: { include: ["test/pictures/pictures.ts"], testTimeout: 600_000 } });
