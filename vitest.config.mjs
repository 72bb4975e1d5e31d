import { configDefaults, defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { compiledCore } from "./test/support/compiled-core.mjs";

/** These replace a module or a global, so each needs a process of its own. */
const MOCKING = [
  "packages/cli/test/print-json.test.ts",
  "packages/core/test/blob-files.test.ts",
  "packages/viewer/test/start-up.test.ts",
];

/**
 * The tests make much short-lived garbage, and run much code only a few thousand times. Left to
 * itself, V8 spends a third of a worker's CPU time on optimising that. Only Node 20 has the last flag.
 */
const WORKER_FLAGS = [
  "--max-semi-space-size=64",
  "--no-turbo-inlining",
  ...(process.versions.node.startsWith("20.") ? ["--interrupt-budget=600000"] : []),
];

/** Small files that take long. Left to the end, one of them would keep a single core busy. */
const SLOW = /(fuzz|viewer-\w+|cases|verdicts|loads|served|everyday|address-space|recorded)\.test/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId, project }) =>
      project.name === "mocking" ? 2 : +!SLOW.test(moduleId);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  define: { PACKAGE_VERSION: JSON.stringify("0.0.0") },
  test: {
    env: {
      // The tests' servers are on this machine, whatever proxy it is set to use.
      no_proxy: "*",
      // No test needs the machine's own certificates, and loading them doubles a command's start-up.
      NODE_EXTRA_CA_CERTS: "",
    },
    // Otherwise each use of a CommonJS library goes through a proxy.
    deps: { interopDefault: false },
    execArgv: WORKER_FLAGS,
    // By default one core is left idle, which on a small machine is half of them.
    maxWorkers: "100%",
    sequence: { sequencer: SlowFirst },
    // A guard against hangs only: speed is the benchmark's business.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    projects: [
      {
        extends: true,
        plugins: [compiledCore()],
        test: {
          name: "shared",
          include: ["packages/*/test/**/*.test.{ts,tsx}", "test/{e2e,fuzz}/**/*.test.{ts,tsx}"],
          exclude: [...configDefaults.exclude, ...MOCKING],
          // Core is then loaded and compiled once for each worker, and not once for each file.
          isolate: false,
        },
      },
      { extends: true, test: { name: "mocking", include: MOCKING } },
    ],
  },
});
