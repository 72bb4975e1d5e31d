/** Splits at slashes. Thousands of names are made of the same few `words`, which are held once. */
export function splitNames(names: readonly string[]): { paths: string[][]; words: string[] } {
  const words = new Map<string, string>();
  // Starts as the path of the name before, which in a sorted list is mostly the same.
  const path: string[] = [];
  const paths = names.map((name) => {
    let depth = 0;
    for (let start = 0; start <= name.length; depth++) {
      const slash = name.indexOf("/", start);
      const word = name.slice(start, slash < 0 ? name.length : slash);
      start += word.length + 1;
      if (depth < path.length && word === path[depth]) continue;
      const known = words.get(word);
      if (known === undefined) words.set(word, word);
      path[depth] = known ?? word;
    }
    return path.slice(0, depth);
  });
  return { paths, words: [...words.keys()] };
}
