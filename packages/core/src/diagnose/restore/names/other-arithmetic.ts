// Renamings that are right, although the layer under the new name computes something else.
import { listed } from "../../../base/wording.js";
import { advice, finding } from "../../../report/build.js";
import { mayBeTransposed } from "../../pairing/proof/layouts.js";
import type { Item } from "../../pairing/types.js";
import { type Cause, layersOf, sortedKeys } from "../cause.js";

interface Caveat {
  applies(wanted: Item, stored: Item): boolean;
  title: string;
  evidence: string;
  fix: string;
}

const isCudnn = ({ key }: Item) => key.includes("cudnn_compatible_lstm_cell");
const leafOf = ({ path }: Item) => path.at(-1) ?? "";
const isBias = (item: Item) => leafOf(item).startsWith("bias");
const isLstm = ({ key }: Item) => key.includes("lstm");

const CAVEATS: Caveat[] = [
  {
    applies: (a, b) => isCudnn(a) && isBias(a) && !isCudnn(b) && isLstm(b),
    title: "The new LSTM cell adds no forget bias, so its outputs will differ",
    evidence:
      "The cell that was saved adds forget_bias, 1 by default, as it runs. That is not in the checkpoint, and CudnnCompatibleLSTMCell adds 0.",
    fix: "Unless it was trained with forget_bias=0, add its forget_bias to the third quarter of each bias after the restore.",
  },
  {
    applies: (a, b) => isCudnn(b) && isBias(a) && !isCudnn(a) && isLstm(a),
    title: "The new LSTM cell adds a forget bias, so its outputs will differ",
    evidence:
      "CudnnCompatibleLSTMCell, which was saved, adds none. The other cells add forget_bias, 1 by default, as they run.",
    fix: "Pass forget_bias=0 to the cell.",
  },
  {
    applies: mayBeTransposed,
    title: "A square matrix may be transposed under its other name",
    evidence:
      "PyTorch's weight is [outputs, inputs] and TensorFlow's kernel is [inputs, outputs]. A square one fits either way.",
    fix: "If the two sides come from different frameworks, transpose these matrices as well.",
  },
];

export const otherArithmetic: Cause = (inquiry) => {
  // Every caveat is about a cell's bias or about a leaf's new name, and most pairs are neither.
  const renamed = inquiry.allPairs.filter(
    ({ renamed, wanted, stored }) =>
      renamed && (leafOf(wanted) !== leafOf(stored) || (isBias(wanted) && isLstm(wanted))),
  );
  return CAVEATS.flatMap(({ applies, title, evidence, fix }) => {
    const touched = renamed
      .filter((pair) => applies(pair.wanted, pair.stored))
      .map(({ wanted }) => wanted);
    if (touched.length === 0) return [];
    return finding({
      code: "variable-renamed",
      severity: "warning",
      confidence: "likely",
      title,
      evidence: [evidence, `It touches ${listed(layersOf(inquiry, touched))}.`],
      fixes: [advice(fix)],
      keys: sortedKeys(touched),
    });
  });
};
