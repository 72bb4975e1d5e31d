import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build, type Plugin } from "rolldown";
import { licencesIn } from "./licences.js";
import { parsedJson } from "./parsed-json.js";

const manifest: { version: string; dependencies: Record<string, string> } = JSON.parse(
  readFileSync("package.json", "utf8"),
);

// Each file costs time to load. So what a diff needs, and with it most other jobs, lies in three
// chunks. The rest (Ink, the op history, the text parser) loads when a job asks for it.
const codeSplitting = {
  groups: [
    { name: "base", test: /core[\\/]src[\\/]base[\\/]/, priority: 3 },
    { name: "reader", test: /core[\\/]src[\\/]stores[\\/]index\.ts$/, priority: 2 },
    {
      name: "jobs",
      test: /core[\\/]src[\\/](jobs[\\/]diff|node[\\/](files|address-space))\.ts$/,
      priority: 1,
    },
  ],
};

const transform = {
  target: "es2023",
  define: {
    PACKAGE_VERSION: JSON.stringify(manifest.version),
    "process.env.NODE_ENV": '"production"',
  },
};

/** Names stay, for readable traces. ASCII needs no decoding. */
const minify = {
  mangle: false,
  compress: false,
  codegen: { removeWhitespace: true, asciiOnly: true },
};

/** The library and the terminal view, which Ink's top-level `await` keeps a module. */
function buildNodeModules() {
  return build({
    platform: "node",
    transform,
    preserveEntrySignatures: "strict",
    external: "react-devtools-core",
    input: {
      cli: "packages/cli/src/start.ts",
      node: "packages/core/src/node.ts",
      "node/terminal": "packages/cli/src/ui/open.ts",
    },
    output: {
      dir: "dist",
      chunkFileNames: "node/[name]-[hash].js",
      comments: false,
      minify,
      codeSplitting,
    },
  });
}

/** Alone in its file, so that a thread starts soon. node/threads.ts looks for it beside the chunks. */
function buildSpanWorker() {
  return build({
    platform: "node",
    transform,
    input: "packages/core/src/node/span-worker.ts",
    output: { file: "dist/node/span-worker.js", comments: false, minify, codeSplitting: false },
  });
}

/** The installed command. Node starts a script 10 ms sooner than a module such as dist/cli.js. */
function buildStarter() {
  return build({
    platform: "node",
    transform,
    input: "packages/cli/src/start.ts",
    output: { file: "dist/cli.cjs", format: "cjs", strict: true, comments: false, minify },
  });
}

const terminalAsModule: Plugin = {
  name: "terminal-as-module",
  resolveId: (id) => (id === "./ui/open.js" ? { id: "./terminal.js", external: true } : null),
  renderChunk: (code) => code.replace('import("./terminal.js")', 'importModule("./terminal.js")'),
};

const builtinsByRequire: Plugin = {
  name: "builtins-by-require",
  renderChunk: (code) =>
    code.replace(/\bimport\(("node:[\w/]+")\)/g, "Promise.resolve(require($1))"),
};

/**
 * Each use of another chunk's function would call a getter. That is needed only in a chunk with a
 * module that loads late, since no other export is assigned twice.
 */
const plainExports: Plugin = {
  name: "plain-exports",
  renderChunk: (code) =>
    /\binit_\w+ = /.test(code)
      ? code
      : code.replace(
          /^Object\.defineProperty\(exports, ['"]([\w$]+)['"], \{\s*enumerable: true,\s*get: function ?\(\) \{\s*return ([\w$]+);\s*\}\s*\}\);/gm,
          "exports.$1 = $2;",
        ),
};

/** Commander loads this at start-up, for subcommands that are other programs. We have none. */
const withoutChildProcesses: Plugin = {
  name: "without-child-processes",
  resolveId: (id, importer) =>
    id === "node:child_process" && importer?.includes("commander") ? "\0nothing" : null,
  load: (id) => (id === "\0nothing" ? "" : null),
};

/** The command is CommonJS, as Node 20 can cache the code of scripts only. See chunk-loader.ts. */
async function buildCommand() {
  const output = await build({
    platform: "node",
    transform,
    plugins: [parsedJson, terminalAsModule, builtinsByRequire, withoutChildProcesses, plainExports],
    input: { main: "packages/cli/src/main.ts", program: "packages/cli/src/program.ts" },
    output: {
      dir: "dist/node",
      format: "cjs",
      strict: true,
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      comments: false,
      minify,
      codeSplitting,
    },
  });
  execFileSync(process.execPath, ["--import", "tsx", "scripts/write-code-cache.ts"], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  return output;
}

function buildBrowserModules() {
  return build({
    platform: "browser",
    transform,
    preserveEntrySignatures: "strict",
    external: (id) => (id.split("/")[0] ?? "") in manifest.dependencies,
    input: { browser: "packages/core/src/browser.ts" },
    output: { dir: "dist", chunkFileNames: "browser/[name]-[hash].js" },
  });
}

export async function buildBundles(): Promise<void> {
  // V8 tells a stale cache from a good one only by the length of its source.
  for (const folder of ["node", "browser"])
    rmSync(`dist/${folder}`, { recursive: true, force: true });
  const [modules, command] = await Promise.all([
    buildNodeModules(),
    buildCommand(),
    buildStarter(),
    buildSpanWorker(),
    buildBrowserModules(),
  ]);
  writeFileSync("dist/node/LICENSES.txt", licencesIn(modules, command));
  for (const starter of ["cli.js", "cli.cjs"]) chmodSync(`dist/${starter}`, 0o755);
}

export function buildTypes(): void {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "packages/core"], {
    stdio: "inherit",
  });
}
