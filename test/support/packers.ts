// The tools that people pack models with. Each packs one folder, by its name, from its parent.
import { execFileSync, spawnSync } from "node:child_process";
import { basename, dirname } from "node:path";
import { describe } from "vitest";

const run = (folder, program, ...args) =>
  execFileSync(program, args, { cwd: dirname(folder), stdio: "pipe" });

/** Python itself. A version manager's stand-in for it takes ten times as long to start. */
const python = spawnSync("python3", ["-c", "import sys; print(sys.executable)"], {
  encoding: "utf8",
}).stdout?.trim();

/** Runs Python with `out` and `name` set. It starts bare, which is several times faster. */
export const withPython = (code) => (out, folder) =>
  run(
    folder,
    python,
    "-IS",
    "-c",
    `import sys\nout, name = sys.argv[1:]\n${code}`,
    out,
    basename(folder),
  );

const pythonZip = (add) =>
  withPython(`import os, zipfile
with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
    for folder, _, files in os.walk(name):
        for path in [folder + "/"] + [folder + "/" + each for each in files]:
            data = b"" if path.endswith("/") else open(path, "rb").read()
            ${add}`);

const pythonTar = (mode, format) =>
  withPython(`import tarfile
with tarfile.open(out, "${mode}", format=tarfile.${format}_FORMAT) as packed:
    packed.add(name)`);

const zip =
  (...flags) =>
  (out, folder) =>
    run(folder, "zip", "-qr", ...flags, out, basename(folder));
const tar =
  (...flags) =>
  (out, folder) =>
    run(folder, "tar", ...flags, "-cf", out, basename(folder));

/** By the name of the archive that each writes. */
export const packers = {
  "deflated.zip": zip(),
  "stored.zip": zip("-0"),
  "zip64.zip": zip("-fz"),
  "links.zip": zip("-y"),
  "gnu.tar": tar("--format=gnu"),
  "pax.tar.gz": tar("--format=pax", "-z"),
  "ustar.tgz": tar("--format=ustar", "-z"),
  "dotted.tar.gz": (out, folder) => run(folder, "tar", "-czf", out, `./${basename(folder)}`),
  "python.tar.gz": pythonTar("w:gz", "PAX"),
  "python.tar": pythonTar("w", "GNU"),
  "backslashes.zip": pythonZip('packed.writestr(path.replace("/", "\\\\"), data)'),
  // As Finder writes it, and as a copy from a Mac's disk has it.
  "finder.zip": pythonZip(
    `packed.writestr(path, data)
            beside = "{}/._{}".format(*os.path.split(path))
            for litter in [beside, "__MACOSX/" + beside] if data else []:
                packed.writestr(litter, b"\\0\\5\\x16\\7" + bytes(100))`,
  ),
};

const hasTools =
  spawnSync("tar", ["--version"], { encoding: "utf8" }).stdout?.includes("GNU") &&
  python &&
  ["zip", "unzip"].every((tool) => spawnSync(tool, ["-h"]).status === 0);

/** Under CI these tests always run, so that a missing tool fails them. */
export function describeWithPackers(name, tests) {
  const skipped = !hasTools && !process.env.CI;
  if (skipped) process.stderr.write(`SKIPPED ${name}: it needs zip, unzip, GNU tar and python3.\n`);
  describe.skipIf(skipped)(name, tests);
}
