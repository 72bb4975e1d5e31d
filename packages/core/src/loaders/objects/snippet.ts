// The Python that gives a program's objects all that the checkpoint has for them.

import { pythonString } from "../../base/quoting.js";
import { hasUnfitValue } from "../../model/comparison.js";
import { pythonFix } from "../../report/build.js";
import type { Fix } from "../../report/types.js";
import type { Salvage } from "../rule.js";

interface Move {
  from: string[];
  to: string[];
}

const MOST_MOVES = 4;
const PYTHON_NAME =
  /^(?!(?:and|as|class|def|del|for|from|global|if|import|in|is|lambda|not|or|pass|root|with)$)[A-Za-z]\w*$/;

/** The outermost objects that differ: below them, both paths agree. */
function moveOf(wanted: string[], stored: string[]): Move {
  const [from, to] = [[...wanted], [...stored]];
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return { from, to };
}

function wrapped(object: string, path: string[]): string {
  const argument = (name: string, value: string) =>
    PYTHON_NAME.test(name) ? `${name}=${value}` : `**{${pythonString(name)}: ${value}}`;
  if (path.length === 0) return `tf.train.Checkpoint(${object})`;
  return path.reduceRight((inner, name) => `tf.train.Checkpoint(${argument(name, inner)})`, object);
}

export function readUnderSavedNames(salvage: Salvage): Fix | undefined {
  const { comparison, wanted, isWeight, sourceOf } = salvage;
  const all = wanted.flatMap((tensor) => sourceOf(tensor) ?? []);
  const moved = wanted.filter(isWeight).flatMap((tensor) => {
    const source = sourceOf(tensor);
    return source?.renamed ? moveOf(tensor.path, source.path) : [];
  });
  const moves = [...new Map(moved.map((move) => [JSON.stringify(move), move])).values()];
  // A restore raises on the first value that does not fit, so this helps only where all do.
  const allFit = all.every(({ fits }) => fits) && !hasUnfitValue(comparison);
  if (!allFit || moves.length === 0 || moves.length > MOST_MOVES) return undefined;

  // An edge may be an attribute, an index or a dictionary key; only the root's are surely attributes.
  const isAttribute = ({ from }: Move) =>
    from.length === 0 || (from.length === 1 && PYTHON_NAME.test(from[0] ?? ""));
  const reach = (move: Move) =>
    isAttribute(move)
      ? ["root", ...move.from].join(".")
      : `find(${move.from.map(pythonString).join(", ")})`;
  const finder = [
    "def find(*names, found=root):",
    "    for name in names:",
    "        found = tf.train.TrackableView.children(found)[name]",
    "    return found",
  ];
  const prefix = pythonString(comparison.checkpoint.prefix);
  return pythonFix(
    "Read each object under the name that it was saved with (root is what you restore now)",
    ...(moves.every(isAttribute) ? [] : finder),
    ...(all.some(({ renamed }) => !renamed)
      ? [`tf.train.Checkpoint(root).read(${prefix}).expect_partial()`]
      : []),
    ...moves.flatMap((move) => [
      `status = ${wrapped(reach(move), move.to)}.read(${prefix})`,
      "status.expect_partial().assert_nontrivial_match()",
    ]),
  );
}

/** A restore has no way to skip a variable, so this matches the objects as it would, and assigns. */
export function assignWhatFits({ comparison, wanted, isWeight, sourceOf }: Salvage): Fix[] {
  if (wanted.some((tensor) => isWeight(tensor) && sourceOf(tensor)?.renamed)) return [];
  const prefix = pythonString(comparison.checkpoint.prefix);
  return [
    pythonFix(
      "In place of the restore, load every weight that has kept its shape (TensorFlow 2.10 or later)",
      "# root is what you restore now, built but with no optimizer yet: the model, or a Checkpoint of it.",
      "from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph",
      `reader = tf.train.load_checkpoint(${prefix})`,
      'saved = TrackableObjectGraph.FromString(reader.get_tensor("_CHECKPOINTABLE_OBJECT_GRAPH"))',
      `for number, variable in tf.train.CheckpointView(${prefix}).match(root).items():`,
      "    for entry in saved.nodes[number].attributes:",
      '        value = reader.get_tensor(entry.checkpoint_key) if entry.name == "VARIABLE_VALUE" else None',
      "        if value is not None and variable.shape == value.shape:",
      "            variable.assign(value)",
    ),
  ];
}
