/** Below this size, and for so many searches, neither way costs anything to speak of. */
const FEW = 64;

/**
 * A `Map` for a checkpoint's keys, which mostly come, and are asked for, in their order. While they
 * do, it holds two lists and hashes nothing.
 */
export class KeyMap<Value> extends Map<string, Value> {
  /** Undefined once it has become an ordinary map. */
  #keys: string[] | undefined = [];
  #values: Value[] = [];
  /** Where the last search ended. */
  #place = 0;
  #searches = 0;

  /** Takes the two lists over. Lists that grow key by key would leave twice their size in garbage. */
  static of<Value>(keys: string[], values: Value[]): KeyMap<Value> {
    const map = new KeyMap<Value>();
    map.#keys = keys;
    map.#values = values;
    if (!keys.every((key, at) => at === 0 || (keys[at - 1] as string) < key)) map.#hashAll();
    return map;
  }

  /** Without a copy, where there is a list of them. */
  static valuesOf<Value>(map: ReadonlyMap<string, Value>): readonly Value[] {
    return map instanceof KeyMap && map.#keys ? map.#values : [...map.values()];
  }

  #hashAll(): void {
    const [keys = [], values] = [this.#keys, this.#values];
    this.#keys = undefined;
    this.#values = [];
    keys.forEach((key, at) => void super.set(key, values[at] as Value));
  }

  /** The first place whose key is not before this one. */
  #search(keys: string[], key: string): number {
    const at = this.#place;
    // The next is tried first: finding a string to be itself costs far less than telling two apart.
    if (at + 1 < keys.length && keys[at + 1] === key) return at + 1;
    if (at < keys.length && keys[at] === key) return at;
    const isInGap =
      (at === keys.length || key < (keys[at] as string)) &&
      (at === 0 || (keys[at - 1] as string) < key);
    if (isInGap) return at;
    this.#searches++;
    let [low, high] = [0, keys.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((keys[middle] as string) < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The key's place in the lists, -1 if it is not there, or undefined if there are no lists. */
  #find(key: string): number | undefined {
    if (this.#keys && this.#searches > FEW + this.#keys.length / FEW) this.#hashAll();
    const keys = this.#keys;
    if (!keys) return undefined;
    this.#place = this.#search(keys, key);
    return this.#place < keys.length && keys[this.#place] === key ? this.#place : -1;
  }

  override get size(): number {
    return this.#keys?.length ?? super.size;
  }

  override get(key: string): Value | undefined {
    const at = this.#find(key);
    return at === undefined ? super.get(key) : at < 0 ? undefined : this.#values[at];
  }

  override has(key: string): boolean {
    const at = this.#find(key);
    return at === undefined ? super.has(key) : at >= 0;
  }

  override set(key: string, value: Value): this {
    const keys = this.#keys;
    if (keys && (keys.length === 0 || (keys.at(-1) as string) < key)) {
      keys.push(key);
      this.#values.push(value);
      return this;
    }
    if (keys) this.#hashAll();
    return super.set(key, value);
  }

  override delete(key: string): boolean {
    this.#hashAll();
    return super.delete(key);
  }

  override clear(): void {
    this.#hashAll();
    super.clear();
  }

  /** Unlike a `Map`'s, these two need not show a change that is made while they are being read. */
  override keys(): MapIterator<string> {
    return this.#keys?.values() ?? super.keys();
  }

  override values(): MapIterator<Value> {
    return this.#keys ? this.#values.values() : super.values();
  }

  override entries(): MapIterator<[string, Value]> {
    this.#hashAll();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: string, map: Map<string, Value>) => void): void {
    this.#hashAll();
    super.forEach(visit);
  }
}

export const { valuesOf } = KeyMap;

export function keyMapOf<Item, Value>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  valueFor: (item: Item, at: number) => Value,
): KeyMap<Value> {
  return KeyMap.of(items.map(keyOf), items.map(valueFor));
}
