// Minor releases are written "1.14". The generated data writes sets of them as "1.0-1.4,1.9,2.3-".
import { remembered } from "../../base/collections.js";

/** Larger for a later release. A patch number is left out. */
const rankOf = remembered((release: string): number => {
  const dot = release.indexOf(".");
  const minor = dot < 0 ? 0 : Number.parseInt(release.slice(dot + 1), 10);
  return Number.parseInt(release, 10) * 1e6 + minor;
});

export const compareReleases = (a: string, b: string): number => rankOf(a) - rankOf(b);

/** There are only as many of these as the generated data holds. */
const rangesOf = remembered((spans: string) =>
  spans.split(",").flatMap((span) => {
    const [first = "", last = first] = span.split("-");
    return first
      ? { first: rankOf(first), last: last ? rankOf(last) : Number.POSITIVE_INFINITY }
      : [];
  }),
);

export function inSpans(spans: string, release: string): boolean {
  const rank = rankOf(release);
  return rangesOf(spans).some(({ first, last }) => first <= rank && rank <= last);
}

/** The value that a table keyed by spans gives this release. */
export function valueIn<Value>(
  table: Record<string, Value> | undefined,
  release: string,
): Value | undefined {
  return Object.entries(table ?? {}).find(([spans]) => inSpans(spans, release))?.[1];
}

/** "1.8", "1.11 or 1.12", "1.4 to 1.9 or 1.12". `all` tells which releases are neighbours. */
export function formatReleases(releases: readonly string[], all: readonly string[]): string {
  const runs: string[][] = [];
  for (const release of releases) {
    const run = runs.at(-1);
    if (run && run.at(-1) === all[all.indexOf(release) - 1]) run.push(release);
    else runs.push([release]);
  }
  return runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run)).join(" or ");
}
