// A Vitest plug-in that has Node itself run core. Vitest's own way with a module turns each use of
// an import into the call of a getter, and core's tests then take a sixth longer.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { transformSync } from "rolldown/utils";

const SOURCE = "packages/core/src";
const root = fileURLToPath(new URL("../..", import.meta.url));
const compiledName = (name) => name.replace(/\.ts$/, ".js");

/** Its source map leads a failure's trace back to the source. */
function withoutTypes(path, text) {
  const { code, map, errors } = transformSync(path, text, { sourcemap: true });
  if (errors.length > 0) throw errors[0];
  const encoded = Buffer.from(JSON.stringify({ ...map, sourcesContent: [] })).toString("base64");
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${encoded}\n`;
}

/** Returns the folder of the result. Vitest leaves whatever lies in node_modules to Node. */
function compile() {
  const folder = mkdtempSync(join(root, "node_modules/.compiled-core-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  for (const name of readdirSync(join(root, SOURCE), { recursive: true })) {
    if (!/\.(ts|json)$/.test(name)) continue;
    const [from, to] = [join(root, SOURCE, name), join(folder, SOURCE, compiledName(name))];
    const text = readFileSync(from, "utf8");
    mkdirSync(dirname(to), { recursive: true });
    writeFileSync(to, name.endsWith(".ts") ? withoutTypes(from, text) : text);
  }
  return join(folder, SOURCE);
}

export function compiledCore() {
  let folder;
  let isWatching = false;
  return {
    name: "compiled-core",
    enforce: "pre",
    // Vitest runs a test again only for a change to a module that it has loaded itself.
    configureVitest({ vitest }) {
      isWatching = vitest.config.watch;
    },
    async resolveId(id, importer, options) {
      if (isWatching || !/src\/|@ckptdiff\/core/.test(id)) return undefined;
      const found = await this.resolve(id, importer, options);
      const name = found && relative(join(root, SOURCE), found.id);
      if (!name || name.startsWith("..") || isAbsolute(name)) return undefined;
      folder ??= compile();
      return join(folder, compiledName(name));
    },
  };
}
