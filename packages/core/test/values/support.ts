import {
  closeSync,
  constants,
  openSync,
  readdirSync,
  readFileSync,
  truncateSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { copyOf, fixtures } from "../../../../test/support/cli.js";
import { nodeFiles } from "../../src/node/files.js";
import { locate } from "../../src/resolve/locate.js";
import { openStore } from "../../src/stores/index.js";
import { selectedBytes, selectedStrings } from "../../src/values/extract/selected-values.js";
import { parseSelection } from "../../src/values/extract/selection.js";

const whole = (read) => (store, key) => {
  const tensor = store.tensors.get(key);
  return read(store, tensor, parseSelection("", tensor.shape), {});
};
export const [tensorBytes, tensorStrings] = [selectedBytes, selectedStrings].map(whole);

export const formats = join(fixtures, "formats");

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export async function open(path, files = nodeFiles) {
  return openStore(files, (await locate(files, path)).checkpoint);
}

export function overwrite(path, offset, bytes) {
  const writable = openSync(path, constants.O_RDWR | constants.O_CREAT);
  writeSync(writable, bytes, 0, bytes.length, offset);
  closeSync(writable);
}

/** Every checkpoint among the format fixtures that has its data, with what TensorFlow read. */
export const formatCheckpoints = readdirSync(formats).flatMap((name) => {
  const { checkpoints, sparse } = readJson(formats, name, "truth.json");
  return checkpoints
    .filter(({ data_present }) => data_present)
    .map(({ prefix, tensors }) => ({
      name: `${name}/${prefix}`,
      tensors,
      path() {
        if (!sparse) return join(formats, name, prefix);
        const folder = copyOf(join(formats, name));
        overwrite(
          join(folder, sparse.file),
          sparse.offset,
          readFileSync(join(folder, sparse.tail)),
        );
        return join(folder, prefix);
      },
    }));
});

export const values = join(fixtures, "values");
export const truth = readJson(values, "truth.json");

/** Replaces each fraction by a matcher that allows for the order in which sums are made. */
export function nearly(due, tolerance = 1e-11) {
  if (Array.isArray(due)) return due.map((each) => nearly(each, tolerance));
  if (due && typeof due === "object") {
    return Object.fromEntries(
      Object.entries(due).map(([key, each]) => [key, nearly(each, tolerance)]),
    );
  }
  if (
    typeof due !== "number" ||
    (Number.isInteger(due) && Math.abs(due) !== 1 && Math.abs(due) < 1e15)
  )
    return due;
  return expect.closeTo(due, -Math.log10(Math.abs(due) * tolerance));
}

/** The formula of test/oracle/values/make.py. */
const pattern = (index) => Math.imul(Math.imul(index, index), 2654435761) >>> 16;

function gridPart([rows, middle, last], seed) {
  const part = new Float32Array(rows.length * middle.length * last.length);
  let filled = 0;
  for (let i = rows.start; i < rows.start + rows.length; i++)
    for (let j = middle.start; j < middle.start + middle.length; j++)
      for (let k = last.start; k < last.start + last.length; k++)
        part[filled++] = pattern((i * 70 + j) * 9 + k + seed) / 64;
  return part;
}

/** A folder with the checkpoints `before` and `after`, whose data is made here to fit their indexes. */
export async function largePair() {
  const folder = copyOf(join(values, "large"));
  for (const [seed, name] of ["before", "after"].entries()) {
    const { tensors, shards } = await open(join(folder, name));
    for (const { key, shape, pieces } of tensors.values()) {
      for (const { extents, offset } of pieces) {
        const part =
          key === "grid"
            ? gridPart(extents, seed)
            : new Float64Array(shape[0]).map((_, at) => 1e9 + pattern(at + seed) / 65536);
        overwrite(shards[0].path, offset, new Uint8Array(part.buffer));
      }
    }
  }
  return folder;
}

/** The prefix of a checkpoint of 320 MB, nearly all zeros, in a sparse file. */
export function spikes() {
  const prefix = join(copyOf(join(values, "large")), "spikes");
  const data = `${prefix}.data-00000-of-00001`;
  for (let spike = 0; spike < 9; spike++) {
    overwrite(data, spike * 36_000_000, new Uint8Array(Float32Array.of(spike + 1).buffer));
  }
  truncateSync(data, 320_000_000);
  return prefix;
}

export function flipBit(path, offset, bit = 0) {
  const bytes = readFileSync(path);
  overwrite(path, offset, Uint8Array.of(bytes[offset] ^ (1 << bit)));
}

export const codesOf = ({ findings }) =>
  findings.map(({ severity, code }) => `${severity}:${code}`);
