import { unique } from "../../../base/collections.js";
import { counted, listed } from "../../../base/wording.js";
import { advice, finding } from "../../../report/build.js";
import { useSavedDtype } from "../../vocabulary/advice.js";
import { type Cause, sortedKeys } from "../cause.js";
import { positionalMisfits } from "./resizing.js";

export const dtypeMismatch: Cause = (inquiry) => {
  const misfits = new Set(positionalMisfits(inquiry));
  const pairs = inquiry.retyped.filter((pair) => !misfits.has(pair));
  if (pairs.length === 0) return [];
  const keys = sortedKeys(pairs.map(({ wanted }) => wanted));
  const recast = pairs.filter(({ row }) => !row.unsliceable);
  if (recast.length === 0) {
    return [
      finding({
        code: "dtype-mismatch",
        title: `TensorFlow cannot change how ${listed(unique(pairs.map(({ wanted }) => wanted.dtype)))} tensors are partitioned`,
        evidence: [
          "The types agree, but these variables are split otherwise than they were saved, which TensorFlow does only for common types.",
        ],
        fixes: [
          advice(
            "Use the partitioner that the checkpoint was saved with. If a sharding callback split these tensors, save without it.",
          ),
        ],
        keys,
      }),
    ];
  }
  const changes = unique(
    recast.map(({ wanted, stored }) => `saved as ${stored.dtype} and wanted as ${wanted.dtype}`),
  );
  return [
    finding({
      code: "dtype-mismatch",
      title: `${counted(recast.length, "tensor is", "tensors are")} ${changes.length === 1 ? changes[0] : "saved in other dtypes than wanted"}`,
      evidence: [
        "A restore never casts. Releases up to 1.10 skip this check: where the widths are equal, they reinterpret the bits.",
      ],
      fixes: [useSavedDtype(listed(unique(recast.map(({ stored }) => stored.dtype))))],
      keys,
    }),
  ];
};
