// Keras's own files. All but this and sniff.ts loads only when one is met.
import { byteText } from "../../base/bytes.js";
import { type FileSystem, type OpenFile, readHead, withFile } from "../../io/file-system.js";
import { basename, isUrl, join } from "../../io/paths.js";
import type { Claim, StoreFormat, StoreLocation } from "../../model/store.js";
import {
  CONFIG,
  HEAD_BYTES,
  isUnzipped,
  METADATA,
  type Sniffed,
  sniffHead,
  WEIGHTS,
} from "./sniff.js";

const OWN_NAME = /\.(h5|hd5|hdf5?|keras|json|ya?ml)$/i;
/** A folder of data may hold thousands of such files, and each costs a read. */
const MOST_PROBES = 500;

const locationOf = (prefix: string, paths = [prefix]): StoreLocation => ({
  format: "Keras",
  prefix,
  paths,
});

/** Keras's own zips start with one of its members. Any other takes a look at the list. */
async function isKerasZip(file: OpenFile, head: Uint8Array): Promise<boolean> {
  const first = byteText(head.subarray(30, 30 + (head[26] ?? 0)));
  if (first === WEIGHTS) return true;
  const { readDirectory } = await import("../../io/zip/directory.js");
  const members = await readDirectory(file).catch(() => undefined);
  if (!members) return first === METADATA || first === CONFIG;
  const { modelFolderAmong } = await import("./containers.js");
  return modelFolderAmong(members.map(({ name }) => name)) !== undefined;
}

async function kindOf(file: OpenFile, head: Uint8Array): Promise<Sniffed | undefined> {
  const kind = sniffHead(head);
  return kind !== "zip" || (await isKerasZip(file, head)) ? kind : undefined;
}

const kindAt = (files: FileSystem, path: string) =>
  withFile(files, path, async (file) => kindOf(file, await readHead(file, HEAD_BYTES))).catch(
    () => undefined,
  );

async function claim(files: FileSystem, folder: string, names: readonly string[]) {
  const claims: Claim[] = [];
  const taken = new Set<string>();
  function add(location: StoreLocation, own: string[], more?: Partial<Claim>) {
    claims.push({ prefix: location.prefix, location, files: own, missing: [], ...more });
    for (const path of own) taken.add(path);
  }
  const paths = names.filter((name) => OWN_NAME.test(name)).map((name) => join(folder, name));
  if (names.includes(CONFIG)) {
    const own = paths.filter((path) => [CONFIG, METADATA, WEIGHTS].includes(basename(path)));
    if (await isUnzipped(files, folder)) add(locationOf(folder, own), own);
  }
  // A map of shards comes before its shards, and models before what may be mere JSON.
  const rankOf = (path: string) =>
    /\.weights\.json$/.test(path) ? 0 : /\.(json|ya?ml)$/.test(path) ? 2 : 1;
  const present = new Set(paths);
  for (const path of paths.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, MOST_PROBES)) {
    const kind = taken.has(path) ? undefined : await kindAt(files, path);
    if (kind === "shard-map") {
      const { readShardPaths } = await import("./containers.js");
      const shards = await readShardPaths(files, path).catch(() => []);
      const missing = shards.filter((shard) => !present.has(shard));
      add(locationOf(path), [path, ...shards.filter((shard) => present.has(shard))], { missing });
    } else if (kind)
      add(locationOf(path), [path], { holdsNoValues: kind === "json" || kind === "yaml" });
  }
  return claims;
}

export const keras: StoreFormat = {
  name: "Keras",
  description: "a Keras file",
  savedByTensorFlow: false,
  sniff: async (file, head) => (await kindOf(file, head)) !== undefined,
  // A file is found by `sniff`, and a folder that can be listed by `claim`.
  async at(files, path) {
    const isFolder = isUrl(path) && !(await files.stat(path));
    return isFolder && (await isUnzipped(files, path).catch(() => false))
      ? locationOf(path)
      : undefined;
  },
  claim,
  open: async (files, { prefix }) => (await import("./store.js")).openKerasStore(files, prefix),
};
