// One reader for each container. Each gives what its files state, and the HDF5 parts among them.
import { unique } from "../../base/collections.js";
import { CkptdiffError, DamagedFileError, overLimit } from "../../base/errors.js";
import { limits } from "../../base/limits.js";
import { decodeText } from "../../base/text-encoding.js";
import { formatBytes, formatCount } from "../../base/wording.js";
import { type FileSystem, isFile, readRange, withFile } from "../../io/file-system.js";
import { dirname, join } from "../../io/paths.js";
import type { ZipMount } from "../../io/zip/mount.js";
import type { Json, KerasFile } from "../../model/keras-file.js";
import { type Part, readPart } from "./datasets.js";
import { isObject, parsePythonJson, textAt } from "./python-json.js";
import { CONFIG, METADATA, WEIGHTS } from "./sniff.js";
import {
  childGroup,
  layerListOf,
  textAttribute,
  weightsByPath,
  weightsByPosition,
} from "./weights.js";

export interface Container {
  stated: Pick<KerasFile, "container"> & Partial<KerasFile>;
  hdf5: Part[];
  /** Shards that the map names and the folder lacks. */
  absent?: string[];
  /** Where `hdf5` and the assets are opened, for a zip. */
  mount?: ZipMount;
  assetFolder?: string;
}

export function readWhole(files: FileSystem, path: string, most: number = limits.configBytes) {
  return withFile(files, path, (file) => {
    if (file.size > most)
      throw overLimit(path, `it is ${formatBytes(file.size)}`, formatBytes(most));
    return readRange(file, 0, file.size);
  });
}

async function readText(files: FileSystem, path: string, most?: number): Promise<string> {
  return decodeText(await readWhole(files, path, most)).text;
}

const versionsIn = (value: Json | undefined) => ({
  writtenBy: textAt(value, "keras_version"),
  backend: textAt(value, "backend"),
});

export async function readHdf5Container(files: FileSystem, path: string): Promise<Container> {
  const part = await readPart(files, path);
  const { root } = part;
  const list = layerListOf(root);
  const byPath = list ? undefined : weightsByPath([part]);
  const weights = list ? weightsByPosition(part, list) : byPath?.objects.size ? byPath : undefined;
  const [config, trainingConfig] = ["model_config", "training_config"].map((name) => {
    const text = textAttribute(root, name);
    return text === undefined ? undefined : parsePythonJson(text, path, `its ${name}`);
  });
  const group = childGroup(root, "model_weights");
  // Only one set of weights is kept for a file, and each loader would need another here.
  if (config !== undefined && group && list === root) {
    const message = `${path}: it lists layers at its top for load_weights, and also has the group model_weights for load_model. ckptdiff does not read a file with both`;
    throw new CkptdiffError("unreadable", message, { path });
  }
  const alone = list ? "h5-weights" : weights ? "weights-h5" : "other-hdf5";
  const stated: Container["stated"] = {
    container: config === undefined ? alone : "h5-model",
    writtenBy: textAttribute(root, "keras_version") ?? textAttribute(list, "keras_version"),
    backend: textAttribute(root, "backend") ?? textAttribute(list, "backend"),
    config,
    configText: textAttribute(root, "model_config"),
    trainingConfig,
    weights,
    ...(config !== undefined &&
      !(group && list) && { weightsGroup: group ? "unlisted" : "absent" }),
  };
  return { stated, hdf5: [part] };
}

export async function readConfigFile(files: FileSystem, path: string, form: "json" | "yaml") {
  const text = await readText(files, path, form === "yaml" ? limits.yamlBytes : undefined);
  const config =
    form === "json"
      ? parsePythonJson(text, path, "it")
      : (await import("./python-yaml.js")).parsePythonYaml(text, path);
  const configText = form === "json" ? text : undefined;
  return {
    stated: { container: "config", config, configText, ...versionsIn(config) },
    hdf5: [],
  } satisfies Container;
}

/** The files that a `.weights.json` names. They lie beside it. */
export async function readShardPaths(files: FileSystem, path: string): Promise<string[]> {
  const json = parsePythonJson(await readText(files, path), path, "it");
  const map = isObject(json) ? json.weight_map : undefined;
  if (!isObject(map)) throw new DamagedFileError(path, "it has no weight_map");
  const names = unique(Object.values(map).flat());
  if (names.length > limits.shards) {
    throw overLimit(path, "it names too many shards", formatCount(limits.shards));
  }
  return names.map((name) => {
    if (typeof name === "string" && /^(?!\.\.?$)[^/\\\0]+$/.test(name))
      return join(dirname(path), name);
    throw new DamagedFileError(path, "its weight_map holds something that is not a file's name");
  });
}

export async function readSharded(files: FileSystem, path: string): Promise<Container> {
  const [hdf5, absent]: [Part[], string[]] = [[], []];
  for (const shard of await readShardPaths(files, path)) {
    if (await isFile(files, shard)) hdf5.push(await readPart(files, shard));
    else absent.push(shard);
  }
  const parts = [path, ...hdf5.map((part) => part.path)];
  return {
    stated: { container: "weights-sharded", parts, weights: weightsByPath(hdf5) },
    hdf5,
    absent,
  };
}

async function listAssets(files: FileSystem, root: string): Promise<Map<string, number>> {
  const assets = new Map<string, number>();
  const folders: string[][] = [[]];
  for (const folder of folders) {
    for (const name of (await files.list(folder.length ? join(root, ...folder) : root)).sort()) {
      const stat = await files.stat(join(root, ...folder, name));
      if (stat?.kind === "file") assets.set([...folder, name].join("/"), stat.size);
      else if (stat && folder.length < limits.hdf5Depth) folders.push([...folder, name]);
      if (assets.size + folders.length > limits.folderEntries) {
        throw overLimit(root, "it has too many files", formatCount(limits.folderEntries));
      }
    }
  }
  return assets;
}

/** The members of a `.keras`, in a folder on disk or in a mounted zip. */
export async function readMembers(files: FileSystem, folder: string, mount?: ZipMount) {
  const [configPath, metadataPath] = [join(folder, CONFIG), join(folder, METADATA)];
  const [weightsPath, assetFolder] = [join(folder, WEIGHTS), join(folder, "assets")];
  const configText = await readText(files, configPath);
  const config = parsePythonJson(configText, configPath, "it");
  const parts = [configPath];
  let metadata: Json | undefined;
  if (await isFile(files, metadataPath)) {
    parts.push(metadataPath);
    try {
      metadata = parsePythonJson(await readText(files, metadataPath), metadataPath, "it");
    } catch (error) {
      // Keras never reads this file, so damage to it does not stop a load.
      if (!(error instanceof DamagedFileError)) throw error;
    }
  }
  const hdf5: Part[] = [];
  if (await isFile(files, weightsPath)) {
    hdf5.push(await readPart(files, weightsPath, mount?.members.get(weightsPath)?.packedSize));
    parts.push(weightsPath);
  } else if (await isFile(files, join(folder, "model.weights.npz"))) {
    const message = `${folder}: its weights are in NumPy's format, which ckptdiff does not read`;
    throw new CkptdiffError("unreadable", message, { path: folder });
  }
  const assets = await listAssets(files, assetFolder);
  const stated: Container["stated"] = {
    container: mount ? "keras-zip" : "keras-folder",
    ...(!mount && {
      parts: parts.concat([...assets.keys()].map((name) => join(assetFolder, name))),
    }),
    ...versionsIn(metadata),
    config,
    configText,
    assets,
    weights: hdf5.length > 0 ? weightsByPath(hdf5) : undefined,
  };
  return { stated, hdf5, mount, assetFolder } satisfies Container;
}

/** The way to the model among a zip's members. People who zip one again often add a level. */
export function modelFolderAmong(members: string[]): string[] | undefined {
  const names = new Set(members.map((name) => name.replaceAll("\\", "/").replace(/^\.\//, "")));
  if (names.has(CONFIG) && (names.has(WEIGHTS) || names.has(METADATA))) return [];
  const folders = [...names]
    .filter((name) => name.endsWith(`/${CONFIG}`))
    .map(dirname)
    .filter((folder) => names.has(`${folder}/${WEIGHTS}`));
  return folders.length === 1 ? folders[0]?.split("/") : undefined;
}

export async function readZip(files: FileSystem, path: string): Promise<Container | undefined> {
  const mount = await (await import("../../io/zip/mount.js")).mountZip(files, path);
  const way = modelFolderAmong(Array.from(mount.members.values(), ({ name }) => name));
  const folder = way?.length ? join(path, ...way) : path;
  if (!way || !mount.members.has(join(folder, CONFIG))) return undefined;
  const configPath = join(folder, CONFIG);
  const { name = CONFIG, size = 0 } = mount.members.get(configPath) ?? {};
  if (size <= limits.configBytes && !(await mount.matchesCrc(configPath))) {
    const tensorflowError = `Bad CRC-32 for file '${name}'`;
    throw new DamagedFileError(path, `its ${name} does not match its checksum`, {
      tensorflowError,
    });
  }
  const container = await readMembers(mount, folder, mount);
  if (folder !== path) container.stated.folderInZip = way.join("/");
  return container;
}
