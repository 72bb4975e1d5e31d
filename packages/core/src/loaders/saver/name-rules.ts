// Short regular expressions that say exactly what a long list of names does.
import { valuesOf } from "../../base/key-map.js";
import { editsBetween } from "../../base/path-edits.js";

export type Substitution = [pattern: string, replacement: string];

const MOST_RULES = 6;
const MOST_SKIPS = 12;
const MOST_SCOPES = 20;
/** Names that mean the same to the regular expressions of Python and JavaScript. */
const PLAIN_NAME = /^[\w./-]*$/;

const escapeDots = (text: string) => text.replaceAll(".", "\\.");

function substitutionsFor(from: string, to: string): Substitution[] {
  const [a, b] = [from.split("/"), to.split("/")];
  return editsBetween(a, b).map((edit): Substitution => {
    const start = edit.at[0];
    const end = start + edit.from.length;
    // A removed or added scope has no text of its own on one side, so its neighbour anchors it.
    const anchor = start > 0 && edit.from.length === 0 ? [a[start - 1] as string] : [];
    const anchorAfter = anchor.length > 0 && /\d/.test(anchor[0] ?? "") && end < a.length - 1;
    const [before, after] = anchorAfter ? [[], [a[end] as string]] : [anchor, []];
    const atFront = start - before.length === 0;
    const atEnd = end + after.length === a.length;
    const spell = (middle: string[]) =>
      [...(atFront ? [] : [""]), ...before, ...middle, ...after, ...(atEnd ? [] : [""])].join("/");
    return [
      `${atFront ? "^" : ""}${escapeDots(spell(edit.from))}${atEnd ? "$" : ""}`,
      spell(edit.to),
    ];
  });
}

/** Substitutions that, applied in turn, give every name its source; undefined if a few do not. */
export function renameRules(sources: ReadonlyMap<string, string>): Substitution[] | undefined {
  const rules: Substitution[] = [];
  const compiled: RegExp[] = [];
  const apply = (name: string) =>
    rules.reduce(
      (text, [, replacement], at) => text.replace(compiled[at] as RegExp, replacement),
      name,
    );
  const [names, targets] = [[...sources.keys()], valuesOf(sources)];
  let lastMended = 0;
  for (let at = 0; at < names.length; at++) {
    const name = names[at] as string;
    const source = targets[at] as string;
    const current = apply(name);
    if (current === source) continue;
    lastMended = at;
    if (!PLAIN_NAME.test(name + source)) return undefined;
    for (const rule of substitutionsFor(current, source)) {
      rules.push(rule);
      // An anchored pattern matches once at most, and replacing once is twice as fast.
      compiled.push(new RegExp(rule[0], rule[0].startsWith("^") ? "" : "g"));
    }
    if (rules.length > MOST_RULES) return undefined;
  }
  // A later rule may have spoiled an earlier name.
  const holds = (name: string, at: number) => at > lastMended || apply(name) === targets[at];
  return names.every(holds) ? rules : undefined;
}

/**
 * One pattern that finds the `skipped` names and none of the `kept`; undefined if it would be long.
 * Names in `state` are known by their ending, and all others by their scope.
 */
export function skipPattern(
  skipped: readonly string[],
  kept: readonly string[],
  state: ReadonlySet<string>,
): string | undefined {
  const patternsOf = (name: string) => {
    const path = name.split("/").map(escapeDots);
    const scopes = path
      .slice(0, Math.min(path.length - 1, MOST_SCOPES))
      .map((_, at) => `^${path.slice(0, at + 1).join("/")}/`);
    const exact = `^${escapeDots(name)}$`;
    const ending = path.length > 1 ? [`/${path.at(-1)}$`] : [];
    return [
      ...(state.has(name) ? [...ending, ...scopes] : [...scopes, ...ending]),
      exact.replace(/\d+/g, "\\d+"),
      exact,
    ];
  };
  if (!skipped.every((name) => PLAIN_NAME.test(name))) return undefined;
  const forbidden = new Set(kept.flatMap(patternsOf));
  const chosen = new Set<string>();
  for (const name of skipped) {
    const usable = patternsOf(name).filter((pattern) => !forbidden.has(pattern));
    if (!usable.some((pattern) => chosen.has(pattern))) chosen.add(usable[0] as string);
    if (chosen.size > MOST_SKIPS) return undefined;
  }
  return [...chosen].join("|");
}
