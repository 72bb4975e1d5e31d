// The Python that starts a graph's weights from all that fits. It needs no session, and no graph.

import { pythonString } from "../../base/quoting.js";
import { counted } from "../../base/wording.js";
import { dirname } from "../../io/paths.js";
import { pythonFix } from "../../report/build.js";
import type { Fix } from "../../report/types.js";
import type { Salvage } from "../rule.js";
import { renamePart, skipPart } from "../saver/name-code.js";

/** `call` gives the last lines, from the arguments that warm_start and WarmStartSettings share. */
export function warmStartWhatFits(
  { comparison, wanted, isWeight, sourceOf }: Salvage,
  title: string,
  call: (settings: string) => string[],
): Fix | undefined {
  const { rows, checkpoint, byOwnNames } = comparison;
  const variables = new Map(rows.map(({ wanted }) => [wanted.key, wanted.variable ?? wanted.key]));
  // A weight that is read from its moving average would be left out with the training state.
  const readsAverages = rows.some(
    ({ wanted: { key, variable } }) => variable && key.startsWith(`${variable}/`),
  );
  const weights = wanted.filter(isWeight);
  const fitting = weights.flatMap((weight) => {
    const source = sourceOf(weight);
    return source?.fits ? [[source.key, variables.get(weight.key) ?? weight.key] as const] : [];
  });
  const targets = new Map(fitting);
  if (byOwnNames || readsAverages || targets.size === 0 || targets.size < fitting.length)
    return undefined;

  const others = [...checkpoint.tensors.keys()].filter((key) => !targets.has(key));
  const slots = others.filter(
    (key) => checkpoint.tensors.has(dirname(key)) || checkpoint.tensors.has(dirname(dirname(key))),
  );
  const skip = skipPart(others, [...targets.keys()], new Set(slots));
  const rename = renamePart(targets);
  if (!skip || !rename) return undefined;
  const fresh = weights.length - fitting.length;
  return pythonFix(
    fresh > 0 ? `${title}; ${counted(fresh, "weight starts", "weights start")} afresh` : title,
    "import re",
    `prefix = ${pythonString(checkpoint.prefix)}`,
    ...rename.setup,
    ...skip.setup,
    `names = {${rename.expression}: name for name, _ in tf.train.list_variables(prefix)${skip.expression && ` if ${skip.expression}`}}`,
    'chosen = [re.escape(name) + r"(/part_\\d+)?:" for name in names]',
    ...call("prefix, chosen, var_name_to_prev_var_name=names"),
  );
}
