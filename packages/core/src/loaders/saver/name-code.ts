// Python expressions over `name` that rename and leave out keys. Undefined where they would be long.
import { pythonString } from "../../base/quoting.js";
import { renameRules, skipPattern } from "./name-rules.js";

const MOST_LISTED = 8;

export interface Part {
  setup: string[];
  expression: string;
  usesRe?: boolean;
}

export function renamePart(sources: Map<string, string>): Part | undefined {
  // One more than can be listed is enough to know, and there may be very many.
  const renames: string[] = [];
  for (const name of sources.keys())
    if (name !== sources.get(name) && renames.push(name) > MOST_LISTED) break;
  if (renames.length === 0) return { setup: [], expression: "name" };
  const rules = renameRules(sources);
  if (rules && rules.length < renames.length) {
    const expression = rules.reduce(
      (inner, [pattern, to]) => `re.sub(r"${pattern}", "${to}", ${inner})`,
      "name",
    );
    if (rules.length === 1) return { setup: [], expression, usesRe: true };
    const steps = rules.map(([pattern, to]) => `    name = re.sub(r"${pattern}", "${to}", name)`);
    return {
      setup: ["def renamed(name):", ...steps, "    return name"],
      expression: "renamed(name)",
      usesRe: true,
    };
  }
  if (renames.length > MOST_LISTED) return undefined;
  const lines = renames.map(
    (name) => `    ${pythonString(name)}: ${pythonString(sources.get(name) as string)},`,
  );
  return { setup: ["renames = {", ...lines, "}"], expression: "renames.get(name, name)" };
}

export function skipPart(
  skipped: string[],
  kept: Iterable<string>,
  state: Set<string>,
): Part | undefined {
  if (skipped.length === 0) return { setup: [], expression: "" };
  const pattern = skipPattern(skipped, [...kept], state);
  if (pattern)
    return {
      setup: [`skip = r"${pattern}"`],
      expression: "not re.search(skip, name)",
      usesRe: true,
    };
  return skipped.length > MOST_LISTED
    ? undefined
    : {
        setup: [`skip = {${skipped.map(pythonString).join(", ")}}`],
        expression: "name not in skip",
      };
}
