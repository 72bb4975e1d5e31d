// The second pass: attributes and devices are mended, and what else the release lacks is recorded.
import { append } from "../../base/collections.js";
import { dtypeName } from "../../base/dtypes.js";
import { encode, setStrings } from "../../codecs/protobuf/message-editor.js";
import type { GraphNode } from "../../graph/reading/graph-def.js";
import { explainLack, writerRelease } from "../../graph/releases/blockers.js";
import { compareReleases } from "../../graph/releases/spans.js";
import { type Demand, type Survey, surveyGraph } from "../../graph/releases/survey.js";
import type { GraphEdit } from "./edit.js";
import { changeAt, type Repair } from "./repair.js";
import { INERT_ATTRS } from "./replaceable.js";

function blockUnmet(demand: Demand, survey: Survey, repair: Repair): void {
  const { release, options } = repair;
  const target = { release, libraries: options.with ?? [] };
  const blocker = explainLack(demand, survey, target, writerRelease(survey));
  if (!blocker) return;
  const { op, attr, value, kind, code, library } = blocker;
  const needsLibrary = code === "op-needs-library";
  const reasons = {
    op: needsLibrary
      ? `${op} needs ${library?.name ?? "an op library of its own"} (pass --with if the runtime has it)`
      : `${op} is not in ${release}, and no older ops are known to do the same`,
    attr: `${release} does not know ${op}.${attr}, and it does not hold its default`,
    value: `${release} does not take ${op} with ${attr}=${typeof value === "number" ? dtypeName(value) : value}`,
    default: `${release} needs ${op}.${attr}, whose default is not known`,
    inputs: `${op} takes another number of inputs in ${release}`,
    deprecated: `${release} refuses ${op} in a graph this recent`,
  };
  // With no release named, nothing is known of the runtime's libraries either.
  if (needsLibrary && options.runtime === undefined) return;
  for (const node of demand.nodes) repair.block(node, reasons[kind]);
}

function addAttr(
  edit: GraphEdit,
  node: GraphNode,
  key: string,
  value: Uint8Array,
  repair: Repair,
): void {
  edit.node(node).append("attr", encode("AttrEntry", { key, value }));
  repair.changes.push(changeAt(node, "add-attr", `${node.op}.${key}`));
}

/** 1.9 fills in defaults only at the top level, and 1.14 in functions too. Between, it does no harm. */
function spellOutDefaults(edit: GraphEdit, { nodesByOp }: Survey, repair: Repair): void {
  const { history, release } = repair;
  if (compareReleases(release, "1.14") >= 0) return;
  for (const [op, nodes] of nodesByOp) {
    for (const attr of history.attrsOf(op)) {
      const value = history.attrDefault(op, attr);
      const isRequired = history.releasesRequiring(op, attr).includes(release);
      if (!value || isRequired || !history.hasAttr(op, attr, release)) continue;
      for (const node of nodes) {
        if (node.functionName && !node.attr(attr)) addAttr(edit, node, attr, value, repair);
      }
    }
  }
}

export function mendAttributes(edit: GraphEdit, repair: Repair): void {
  const { history, release, changes } = repair;
  const survey = surveyGraph(edit.meta, history);
  const stripped = new Map<GraphNode, string[]>();
  for (const demand of survey.demands.filter(({ lackedBy }) => lackedBy.includes(release))) {
    const { kind, op, attr = "", atDefault, nodes } = demand;
    const value = kind === "default" ? history.attrDefault(op, attr) : undefined;
    if (kind === "attr" && (atDefault || INERT_ATTRS.has(`${op}.${attr}`))) {
      for (const node of nodes) {
        append(stripped, node, attr);
        changes.push(changeAt(node, "strip-attr", `${op}.${attr}`));
      }
    } else if (value) {
      for (const node of nodes) addAttr(edit, node, attr, value, repair);
    } else blockUnmet(demand, survey, repair);
  }
  spellOutDefaults(edit, survey, repair);
  for (const [node, names] of stripped) edit.removeAttrs(node, (name) => names.includes(name));

  for (const { nodes } of edit.bodies) {
    for (const node of nodes.nodes) {
      if (history.needsAccelerator(node.op))
        repair.block(node, `${node.op} cannot run on a CPU`, true);
      if (!node.device) continue;
      setStrings(edit.node(node), "device", []);
      changes.push(changeAt(node, "clear-device", node.device));
    }
  }
}
