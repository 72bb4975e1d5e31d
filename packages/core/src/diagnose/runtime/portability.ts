// What ties a graph to the machine or the process that made it, whatever the release.
import { groupBy } from "../../base/collections.js";
import { counted, listed } from "../../base/wording.js";
import type { Survey } from "../../graph/releases/survey.js";
import { advice, finding, pythonFix } from "../../report/build.js";
import type { Finding } from "../../report/types.js";
import { whereUsed } from "./blocker-findings.js";

export const CALLBACK_OPS = ["PyFunc", "PyFuncStateless", "EagerPyFunc"];

export const UNPIN_FIXES = [
  pythonFix(
    "Let TensorFlow choose another device",
    "config = tf.compat.v1.ConfigProto(allow_soft_placement=True)",
    "session = tf.compat.v1.Session(config=config)",
  ),
  advice("Or pass clear_devices=True when you export or import the graph"),
];

export const REBUILD_FOR_DEVICE = advice(
  "Run it on that hardware, or build the graph without these ops and restore only the weights; clear_devices does not remove ops",
);

export const REPLACE_CALLBACK = advice(
  "Replace tf.py_func, tf.py_function or tf.numpy_function with TensorFlow ops, or do that step outside the model, and export again",
);

/** An accelerator, or another process. */
const OTHER_DEVICE = /[GT]PU|job:(?!localhost(?:\/|$))|(?:task|replica):0*[1-9]/i;
/** A training program that uses a second CPU device asks for one, but a server does not. */
const SECOND_CPU = /CPU:0*[1-9]/i;

/** Each of these ops that the graph can reach, with a line on where. */
function usesOf({ nodesByOp, usage }: Survey, isWanted: (op: string) => boolean) {
  const used = [...nodesByOp].filter(
    ([op, nodes]) => isWanted(op) && nodes.some((node) => usage.isInGraph(node)),
  );
  return {
    ops: used.map(([op]) => op),
    evidence: used.slice(0, 6).map(([op, nodes]) => `${op}: ${whereUsed(nodes, usage)}`),
  };
}

export function deviceBound(survey: Survey): Finding[] {
  const { ops, evidence } = usesOf(survey, (op) => survey.history.needsAccelerator(op));
  const placed = survey.metaGraph.graph.body.nodes.filter(({ device }) => device);
  const byDevice = groupBy(placed, ({ device }) => device);
  const pins = [...byDevice].filter(
    ([device]) =>
      OTHER_DEVICE.test(device) || (survey.usage.hasSignatures && SECOND_CPU.test(device)),
  );
  if (ops.length === 0 && pins.length === 0) return [];
  return [
    finding({
      code: "device-bound",
      severity: "warning",
      title:
        ops.length > 0
          ? `${listed(ops)} cannot run on a CPU`
          : `The graph is pinned to ${listed(
              pins.map(([device]) => device),
              2,
            )}`,
      evidence: [
        ...evidence,
        ...pins
          .slice(0, 4)
          .map(
            ([device, nodes]) =>
              `${device} holds ${counted(nodes.length, "node")}, such as ${nodes[0]?.name}.`,
          ),
        "Where that device is absent the load can fail, even over nodes that nothing needs.",
      ],
      fixes: [
        ...(ops.length > 0 ? [REBUILD_FOR_DEVICE] : []),
        ...(pins.length > 0 ? UNPIN_FIXES : []),
      ],
      ops,
    }),
  ];
}

export function pythonCallbacks(survey: Survey): Finding[] {
  const { ops, evidence } = usesOf(survey, (op) => CALLBACK_OPS.includes(op));
  if (ops.length === 0) return [];
  return [
    finding({
      code: "python-callback",
      severity: "warning",
      title: "The graph calls a Python function, which is not saved with it",
      evidence: [
        ...evidence,
        "In any other process such a node fails when it runs, and outside Python it may stop the load.",
      ],
      fixes: [REPLACE_CALLBACK],
      ops,
    }),
  ];
}
