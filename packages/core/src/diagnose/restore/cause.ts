// What the causes of a failed restore share.

import { groupBy, unique } from "../../base/collections.js";
import { compareKeys, compareNaturally, isAscending } from "../../base/names.js";
import { capitalised, counted, formatCount, listed } from "../../base/wording.js";
import type { Advice, Salvage } from "../../loaders/rule.js";
import { advice, finding } from "../../report/build.js";
import type { CauseCode } from "../../report/codes.js";
import type { Confidence, Finding, Fix, Guess, Rename } from "../../report/types.js";
import type { Change, ChangeKind, Doubt, Item, Link } from "../pairing/types.js";
import { isWeight, type Tensor } from "../vocabulary/roles.js";
import { keysOf, type Pair, type Situation, type Stranded } from "./situation.js";

/** A situation, with what the causes before this one have left to explain. */
export interface Inquiry extends Situation {
  advice: Advice;
  /** Undefined while the pairing is in doubt. */
  salvage: Salvage | undefined;
  /** The snippet that restores all that can be restored, if there is one. */
  restoreFix: Fix[];
  /** Training state that was never saved, and that which fails only because the layers changed. */
  missingState: Tensor[];
  displacedState: Tensor[];
  /** Left-over tensors that a finding has accounted for. */
  explained: Set<Tensor>;
}

export type Cause = (inquiry: Inquiry) => Finding[];

export function sortedKeys(items: readonly { key: string }[]): string[] {
  const keys = keysOf(items);
  return isAscending(keys) ? keys : unique(keys).sort(compareKeys);
}

/** These links as a finding lists them: the proven ones apart from the guesses, with those for `doubts`. */
export function renamesOf(
  { guesses }: Situation,
  links: readonly Link[],
  doubts: Doubt[],
): Pick<Finding, "renames" | "guesses"> {
  const inOrder = (a: Rename, b: Rename) => compareKeys(a.expected, b.expected);
  const renames = links
    .filter(({ guess }) => !guess)
    .map(({ wanted, stored }) => ({ expected: wanted.key, checkpoint: stored.key }));
  const unsure = guesses.size > 0 ? [...links, ...doubts].flatMap(({ wanted }) => wanted) : [];
  const guessed = unique(unsure).flatMap(({ key }) => guesses.get(key) ?? []);
  return {
    renames: isAscending(renames.map(({ expected }) => expected)) ? renames : renames.sort(inOrder),
    ...(guessed.length > 0 && { guesses: guessed.sort(inOrder) }),
  };
}

/** The first few guessed layers, each with its rivals. */
export function guessEvidence(situation: Situation, guesses: Guess[] = []): string[] {
  const MOST = 3;
  if (guesses.length === 0) return [];
  const [wanted, stored] = [situation.wanted, situation.stored].map(
    (side) => new Map(side.filter(isWeight).map((tensor) => [tensor.key, tensor])),
  );
  const layer = (side: typeof wanted, key: string) => {
    const tensor = side?.get(key);
    return tensor && layersOf(situation, [tensor])[0];
  };
  const layers = groupBy(guesses, ({ expected }) => layer(wanted, expected));
  layers.delete(undefined);
  const clauses = [...layers]
    .sort(([a = ""], [b = ""]) => compareNaturally(a, b))
    .slice(0, MOST)
    .map(([name, group]) => {
      // A matrix has fewer look-alikes than a bias, and a rival must fit the whole layer.
      const { checkpoint, rivals } = group.reduce((a, b) =>
        b.rivals.length < a.rivals.length ? b : a,
      );
      const others = rivals.map((key) => layer(stored, key)).join(" or ");
      return `${name} from ${layer(stored, checkpoint)}${others && ` (or from ${others})`}`;
    });
  if (layers.size > MOST) clauses.push(`${layers.size - MOST} more`);
  const examples = clauses.length > 0 ? `: ${clauses.join("; ")}` : "";
  return [
    `The names do not prove ${guesses.length > 1 ? `${formatCount(guesses.length)} pairs, which are guesses` : "one pair, which is a guess"}${examples}.`,
  ];
}

/** The layers that these tensors are in, as people write them. */
export function layersOf({ comparison }: Situation, items: readonly Item[]): string[] {
  // Numbered variables and embeddings are layers in themselves: their scope holds others too.
  const standsAlone = (leaf = "") => /\d$|^(Variable|wte|wpe)$|._embeddings?$/.test(leaf);
  const layerOf = ({ path }: Item) =>
    (path.length === 1 || standsAlone(path.at(-1)) ? path : path.slice(0, -1)).join(
      comparison.separator,
    );
  return unique(items.map(layerOf)).sort(compareNaturally);
}

/** That the load says nothing of the values that it does not find, if that is so. */
export const silenceOf = ({ advice }: Inquiry) =>
  advice.absenceIsSilent ? [advice.absenceIsSilent] : [];

export interface Renaming {
  pairs: Pair[];
  stranded: Stranded[];
  doubts: Doubt[];
  /** The distinct rewrites of these kinds, the most used first. */
  rules: { from: string; to: string; keys: number }[];
}

/** The pairs and doubts that changes of these kinds account for, or undefined if there are none. */
export function renamingOf(
  { allPairs, changeLists, doubts, stranded: allStranded }: Situation,
  ...kinds: ChangeKind[]
): Renaming | undefined {
  const hasKind = (changes: Change[]) => changes.some(({ kind }) => kinds.includes(kind));
  const lists = new Set([...changeLists].filter(hasKind));
  const own = lists.size > 0 ? allPairs.filter(({ changes }) => lists.has(changes)) : [];
  const unsure = doubts.filter(({ kind }) => kinds.includes(kind));
  const stranded = allStranded.filter(({ changes }) => hasKind(changes));
  if (own.length + unsure.length + stranded.length === 0) return undefined;
  const rules = new Map<string, Renaming["rules"][number]>();
  for (const [changes, { length }] of groupBy(
    (own as Link[]).concat(stranded),
    ({ changes }) => changes,
  )) {
    for (const { kind, from, to } of changes) {
      if (!kinds.includes(kind)) continue;
      const rule = rules.get(`${from}\0${to}`) ?? { from, to, keys: 0 };
      rules.set(`${from}\0${to}`, rule);
      rule.keys += length;
    }
  }
  return {
    pairs: own,
    stranded,
    doubts: unsure,
    rules: [...rules.values()].sort((a, b) => b.keys - a.keys || compareNaturally(a.from, b.from)),
  };
}

function doubtEvidence(situation: Situation, doubts: Doubt[]): string[] {
  if (doubts.length === 0) return [];
  const layers = (items: Item[]) =>
    listed(
      layersOf(
        situation,
        items.filter((item) => !("role" in item) || isWeight(item as Tensor)),
      ),
    );
  const candidates = unique(doubts.flatMap(({ stored }) => stored));
  return [
    `Ambiguous: ${layers(doubts.flatMap(({ wanted }) => wanted))} fit the checkpoint's ${layers(candidates)} equally well in more than one way.`,
  ];
}

function confidenceOf({ pairs, doubts }: Renaming): Confidence {
  const fitting = pairs.filter(({ row }) => row.status !== "shape").length;
  return doubts.length > 0 || fitting < 3 || pairs.some(({ guess }) => guess)
    ? "possible"
    : "likely";
}

const APPLY_GUESSES = advice(
  "Check the guesses against the two programs. If they are right, ckptdiff fix --guess applies them.",
);

/** A finding about names, with the parts that all such findings have. */
export function renameFinding(
  inquiry: Inquiry,
  renaming: Renaming,
  parts: {
    code: CauseCode;
    title: string;
    evidence?: string[];
    fixes: Fix[];
    confidence?: Confidence;
  },
  followers: Tensor[] = [],
): Finding {
  const { pairs, doubts, stranded } = renaming;
  const unfit = pairs.filter(({ row }) => row.status !== "match").length;
  const agreement =
    unfit === 0
      ? "each with the same dtype and shape"
      : `all but ${unfit} with the same dtype and shape`;
  const choose = advice(
    `Work out the pairing from the two programs, then give it ${inquiry.advice.takesPairs}.`,
  );
  const lists = renamesOf(
    inquiry,
    (pairs as Link[]).concat(stranded.filter(({ fits }) => fits)),
    doubts,
  );
  const hasRivals = doubts.length > 0 || lists.guesses?.some(({ rivals }) => rivals.length > 0);
  return finding({
    confidence: confidenceOf(renaming),
    ...parts,
    evidence: [
      ...(parts.evidence ?? []),
      ...(pairs.length
        ? [
            `${counted(pairs.length, "key pairs", "keys pair")} up, ${unfit === pairs.length ? "though by name alone" : agreement}.`,
          ]
        : []),
      ...(stranded.length
        ? ["No averages were saved, so each is paired with the variable that it stands for."]
        : []),
      ...doubtEvidence(inquiry, doubts),
      ...guessEvidence(inquiry, lists.guesses),
    ],
    fixes: [
      ...parts.fixes,
      ...(lists.guesses ? [APPLY_GUESSES] : []),
      ...(hasRivals ? [choose] : []),
    ],
    keys: sortedKeys(
      (pairs as Link[])
        .concat(stranded)
        .map(({ wanted }) => wanted)
        .concat(
          doubts.flatMap(({ wanted }) => wanted),
          followers,
        ),
    ),
    ...lists,
  });
}

/** "the graph has a where the checkpoint has b", for the first few rules. */
export function describeRules(
  { comparison: { side, separator } }: Situation,
  { rules }: Renaming,
): string[] {
  const MOST = 3;
  const spell = (path: string) => path.replaceAll("/", separator);
  const lines = rules.slice(0, MOST).map(({ from, to }) => {
    if (!to) return `only the ${side} has ${spell(from)}`;
    return from
      ? `the ${side} has ${spell(from)} where the checkpoint has ${spell(to)}`
      : `only the checkpoint has ${spell(to)}`;
  });
  return rules.length > MOST ? [...lines, counted(rules.length - MOST, "more such change")] : lines;
}

export function sentence(clauses: string[]): string[] {
  const text = clauses.join("; ");
  return text ? [`${capitalised(text)}.`] : [];
}
