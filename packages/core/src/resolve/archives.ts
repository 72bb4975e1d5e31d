// An archive is read as a folder if a path names it or leads into it. No other is opened, since a
// folder may hold a data set, and a model's asset must stay the file that it is.
import { byteText } from "../base/bytes.js";
import { asDamage } from "../base/errors.js";
import type { WorkOptions } from "../base/progress.js";
import { archiveAround } from "../io/archive/names.js";
import { isTarHeader, TAR_BLOCK } from "../io/archive/tar-header.js";
import {
  type FileSystem,
  type MountedArchive,
  type OpenFile,
  readHead,
  sizeOf,
  withFile,
} from "../io/file-system.js";
import { basename, dirname, isUrl, join, withoutTrailingSlash } from "../io/paths.js";
import { looseFileIn, modelAt } from "./folder.js";
import { identify } from "./identify.js";
import { ARCHIVE_NAME, isSearched, MODEL_FILE_NAME, partOf, STATE_FILE_NAME } from "./inventory.js";

export interface ArchiveOptions extends WorkOptions {
  /** Compare even a large member of a zip with its CRC. */
  verify?: boolean;
}

/** Up to this size a member's CRC costs too little to leave it unchecked. */
const ALWAYS_CHECKED_BYTES = 4 << 20;

/** Keras, PyTorch and NumPy write zips too, and those are model files. */
async function isZippedFolder(file: OpenFile): Promise<boolean> {
  const { kind } = await identify(file);
  if (!/\.zip$/i.test(basename(file.path))) return kind === "archive";
  if (kind !== "store") return true;
  const { readDirectory } = await import("../io/zip/directory.js");
  const { modelFolderAmong } = await import("../stores/keras/containers.js");
  const members = await readDirectory(file).catch(() => []);
  return modelFolderAmong(members.map(({ name }) => name))?.length !== 0;
}

async function isGzippedTar(file: OpenFile): Promise<boolean> {
  const { inflated } = await import("../io/archive/contents.js");
  try {
    const header = new Uint8Array(TAR_BLOCK);
    await inflated(file).readInto(header, 0);
    return isTarHeader(header);
  } catch (error) {
    return asDamage(error) && /\.(tgz|tar\.gz)$/i.test(basename(file.path));
  }
}

/** By its content. Under a model file's name it is an impostor, which a loader would trip over. */
export async function archiveFormatAt(files: FileSystem, path: string) {
  const name = basename(path);
  const isModelName = MODEL_FILE_NAME.test(name) || partOf(name) || name === STATE_FILE_NAME;
  if (isModelName && !ARCHIVE_NAME.test(name)) return undefined;
  return withFile(files, path, async (file): Promise<MountedArchive["format"] | undefined> => {
    const head = await readHead(file, TAR_BLOCK);
    const start = byteText(head.subarray(0, 4));
    if (start === "PK\x03\x04") return (await isZippedFolder(file)) ? "zip" : undefined;
    if (start.startsWith("\x1f\x8b\x08")) return (await isGzippedTar(file)) ? "tar.gz" : undefined;
    return isTarHeader(head) ? "tar" : undefined;
  });
}

/** The archive that is at this path, or in the place of one of its folders, and is not yet mounted. */
export async function archiveOnTheWay(files: FileSystem, path: string) {
  for (let at = withoutTrailingSlash(path); dirname(at) !== at; at = dirname(at)) {
    // Each look at a server is a request, so there the name has to tell.
    if (isUrl(at) && !ARCHIVE_NAME.test(basename(at))) continue;
    // Whatever stops this look stops the job too, which then reports it.
    const stat = await files.stat(at).catch(() => undefined);
    if (!stat) continue;
    const format =
      stat.kind === "file" && (await archiveFormatAt(files, at).catch(() => undefined));
    return format ? { path: at, format } : undefined;
  }
  return undefined;
}

/** Most archives hold one folder, and stand for it. A SageMaker model's `1` is a version instead. */
async function packedFolder(files: FileSystem, root: string): Promise<string> {
  const names = await files.list(root);
  const folders: string[] = [];
  for (const name of names.filter(isSearched)) {
    if ((await files.stat(join(root, name)))?.kind === "folder") folders.push(join(root, name));
  }
  const [folder] = folders;
  if (!folder || folders.length > 1) return root;
  const own = (await modelAt(files, root, names)) ?? (await looseFileIn(files, root, names));
  return own ? root : folder;
}

async function enter(
  given: FileSystem,
  path: string,
  options: ArchiveOptions,
): Promise<{ files: FileSystem; path: string }> {
  let files = given;
  for (let found = await archiveOnTheWay(files, path); found; ) {
    // Later, paths in snippets are told by how they start. A bare word could start a key too.
    if (/^-|^[^./]+$/.test(found.path)) return enter(files, `./${path}`, options);
    const outer = archiveAround(files, found.path);
    const { mountArchive } = await import("../io/archive/mount.js");
    files = await mountArchive(files, found, {
      ...options,
      packedSize: outer?.packedSize ?? (await sizeOf(files, found.path)) ?? 0,
      // A checkpoint's data has checksums of its own, and those name the tensor.
      checksCrc: (name, size) =>
        partOf(name)?.format !== "V2" && (options.verify || size <= ALWAYS_CHECKED_BYTES),
    });
    found = await archiveOnTheWay(files, path);
  }
  const root = withoutTrailingSlash(path);
  if (archiveAround(files, root)?.path !== root) return { files, path };
  return { files, path: await packedFolder(files, root).catch((error) => asDamage(error) && root) };
}

/** `files` with the archives that these paths name as folders, and what each path then stands for. */
export async function enterArchives<const Paths extends readonly string[]>(
  given: FileSystem,
  typed: Paths,
  options: ArchiveOptions = {},
) {
  let files = given;
  const paths: string[] = [];
  for (const each of typed) {
    const entered = await enter(files, each, options);
    files = entered.files;
    paths.push(entered.path);
  }
  return { files, paths: paths as { [At in keyof Paths]: string } };
}
