import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A process of its own: imported here, tsx would spend ten seconds on reading its source. */
const COMPILER = "node_modules/assemblyscript/bin/asc.js";
const FLAGS = ["-O3", "--runtime", "stub", "--enable", "simd", "--noAssert", "--use", "abort="];
/** A new memory is all zeros, so the binary need not hold its empty buffers. */
const MEMORY = ["--importMemory", "--zeroFilledMemory"];

/** Compiles the reader and embeds it in a module, so that no bundler has to find a .wasm file. */
export function buildWasm(): void {
  const folder = mkdtempSync(join(tmpdir(), "ckptdiff-wasm-"));
  const binary = join(folder, "reader.wasm");
  try {
    const args = [
      COMPILER,
      "packages/core/wasm/index.ts",
      "--outFile",
      binary,
      ...MEMORY,
      ...FLAGS,
    ];
    execFileSync(process.execPath, args, { stdio: "pipe" });
    writeFileSync(
      "packages/core/src/wasm/binary.generated.ts",
      `export const readerBytes: readonly number[] = [${readFileSync(binary).join()}];\n`,
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
