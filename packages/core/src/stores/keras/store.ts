// A Keras file as a store of tensors, one for each dataset.
import { DamagedFileError } from "../../base/errors.js";
import { datasetReader, type ReadBytes, readStrings } from "../../codecs/hdf5/values.js";
import { type FileSystem, sizeOf } from "../../io/file-system.js";
import { OpenFiles } from "../../io/open-files.js";
import type { ZipMount } from "../../io/zip/mount.js";
import type { Decoder, PieceOf, Shard, StoredTensor, TensorStore } from "../../model/store.js";
import type { Container } from "./containers.js";
import { requireReadableValues } from "./datasets.js";
import { withConfigBeside } from "./names/config-beside.js";
import { labelTensors } from "./names/labels.js";
import { layerGraphIfSound, placeTensors } from "./names/places.js";
import { assemble, datasetsOf, readContainer } from "./open.js";

/** One checksum covers a whole member, so damage cannot be pinned on a tensor. */
async function damagedMembers(mount: ZipMount, zip: string, onRead: (bytes: number) => void) {
  const damaged: DamagedFileError[] = [];
  for (const [path, { name }] of mount.members) {
    try {
      if (await mount.matchesCrc(path, onRead)) continue;
      damaged.push(new DamagedFileError(zip, `its member ${name} does not match its checksum`));
    } catch (error) {
      if (!(error instanceof DamagedFileError)) throw error;
      damaged.push(error);
    }
  }
  return damaged;
}

function decoderOf(
  store: TensorStore,
  { mount }: Container,
  datasets: ReturnType<typeof datasetsOf>,
  onRead: (bytes: number) => void,
): Decoder {
  const files = new OpenFiles(mount ?? store.files);
  function find({ tensor }: PieceOf) {
    const found = datasets.get(tensor.key) as NonNullable<ReturnType<typeof datasets.get>>;
    requireReadableValues(found.part, found.dataset);
    return found;
  }
  // A reader of chunks holds a slab, so only the latest is kept.
  let latest: { key: string; read: ReadBytes } | undefined;
  return {
    numbers(wanted) {
      const [{ part, dataset }, { shard, offset, size }] = [find(wanted), wanted.piece];
      if (size > 0) return { path: (store.shards[shard] as Shard).path, offset, size };
      return async (target, start) => {
        if (latest?.key !== dataset.path) {
          latest = undefined;
          latest = {
            key: dataset.path,
            read: await datasetReader(await files.get(part.path), dataset),
          };
        }
        await latest.read(target, start * dataset.type.width);
      };
    },
    async strings(wanted) {
      const { part, dataset } = find(wanted);
      latest = undefined;
      return readStrings(await files.get(part.path), dataset);
    },
    ...(mount && {
      verify: async () => ({
        corrupt: new Map(),
        files: await damagedMembers(mount, store.prefix, onRead),
      }),
    }),
    close: () => files.close(),
  };
}

export async function openKerasStore(files: FileSystem, path: string): Promise<TensorStore> {
  const container = await readContainer(files, path);
  if (!container) throw new DamagedFileError(path, "it is not a Keras model, weights or config");
  const { hdf5, mount, absent = [] } = container;
  const file = await withConfigBeside(files, assemble(files, path, container));
  const labels = labelTensors(file, placeTensors(file, layerGraphIfSound(file)));

  const shards: Shard[] = [];
  for (const each of mount ? [path] : hdf5.map((part) => part.path)) {
    shards.push({ path: each, size: await sizeOf(files, each) });
  }
  for (const each of absent) shards.push({ path: each, size: undefined, unlisted: [] });
  // Where the HDF5 file starts in its shard. A deflated one has no such place.
  const start = mount && hdf5[0] ? await mount.offsetOf(hdf5[0].path) : 0;
  const shardOf = new Map(hdf5.map((part, shard) => [part, shard]));
  const tensors = new Map<string, StoredTensor>();
  const datasets = datasetsOf(container);
  for (const [key, { part, dataset }] of datasets) {
    const { storage, type, bytes } = dataset;
    const isPlain = start !== undefined && storage.kind === "contiguous" && !type.swap;
    const place = isPlain
      ? { offset: start + storage.offset, size: bytes }
      : { offset: 0, size: 0 };
    const label = labels.get(key);
    tensors.set(key, {
      ...(file.tensors.get(key) as StoredTensor),
      ...(label && { label }),
      pieces: [{ extents: undefined, shard: shardOf.get(part) ?? 0, ...place }],
    });
  }

  const store: TensorStore = {
    files,
    format: "Keras",
    prefix: path,
    shards,
    intact: absent.length === 0,
    ...(mount && { checksums: "files" }),
    notes: file.configBeside
      ? [`Took the layers from ${file.configBeside}, which fits these weights.`]
      : [],
    tensors,
    keras: file,
    decoder: async (_, onRead) => decoderOf(store, container, datasets, onRead),
  };
  return store;
}
