// Names as words.

/** Spellings that libraries use for one thing. */
const SPELLINGS = new Map(
  [
    "kernel weights weight w matrix filter filters kernels",
    "bias biases b",
    "gamma scale g",
    "beta offset shift center",
    "variance var",
    "moving running",
    "embedding embeddings embed emb",
    "norm normalization normalisation",
    "dense fc linear",
    "conv conv2d convolution",
    "attention attn",
    "query q",
    "key k",
    "value v",
    "output out o",
  ].flatMap((line) => {
    const words = line.split(" ");
    return words.map((word): [string, string[]] => [word, words.slice(0, 1)]);
  }),
);
for (const word of ["ln", "layernorm"]) SPELLINGS.set(word, ["layer", "norm"]);
for (const word of ["bn", "batchnorm"]) SPELLINGS.set(word, ["batch", "norm"]);

/** Patterns for the letters of every script are slow to compile, and few names need them. */
const IN_ASCII = { hump: /([a-z])([A-Z])/g, gap: /[^a-z\d]+/ };
const IN_ANY_SCRIPT = { hump: /(\p{Ll})(\p{Lu})/gu, gap: /[^\p{L}\d]+/u };

/** `LayerNorm` and `layer_normalization` both give "layer", "norm". */
export function wordsOf(text: string): string[] {
  const { hump, gap } = /^[ -~]*$/.test(text) ? IN_ASCII : IN_ANY_SCRIPT;
  return text
    .replace(/:0$/, "")
    .replace(hump, "$1 $2")
    .toLowerCase()
    .split(gap)
    .flatMap((word) => SPELLINGS.get(word) ?? (word || []));
}

const ROLES = ["kernel", "bias", "gamma", "beta", "mean", "variance", "embedding"];

/** What a leaf's name says that the tensor does in its layer. */
export function roleOf(leaf: string): string | undefined {
  const words = wordsOf(leaf);
  return ROLES.find((role) => role === words.at(-1)) ?? ROLES.find((role) => role === words[0]);
}

/** Layer norms call their scale and shift a weight and a bias too; an embedding is a weight. */
const ALIKE = new Set(["kernel gamma", "bias beta", "kernel embedding"]);

export function rolesAgree(a: string | undefined, b: string | undefined): boolean {
  return !a || !b || a === b || ALIKE.has(`${a} ${b}`) || ALIKE.has(`${b} ${a}`);
}

/** Maps words of one side to the one word of the other that they shorten, as `enc` does `encoder`. */
export function abbreviations(
  ours: ReadonlySet<string>,
  theirs: ReadonlySet<string>,
): Map<string, string> {
  const SHORTEST = 3;
  const LONGEST = 12;
  const spelledOut = new Map<string, string | undefined>();
  for (const word of theirs) {
    if (ours.has(word) || /\d/.test(word)) continue;
    for (let length = SHORTEST; length < Math.min(word.length, LONGEST); length++) {
      const short = word.slice(0, length);
      if (ours.has(short) && !theirs.has(short))
        spelledOut.set(short, spelledOut.has(short) ? undefined : word);
    }
  }
  return new Map(
    [...spelledOut].flatMap(([short, word]) => (word ? [[short, word] as const] : [])),
  );
}
