// What the passes over one meta graph share.
import type { GraphNode } from "../../graph/reading/graph-def.js";
import type { OpHistory } from "../../graph/releases/history.js";
import type { OpTypes } from "../../graph/releases/op-types.js";
import type { Change, ChangeAction, GraphRepairOptions } from "../types.js";

export interface Obstacle {
  reason: string;
  /** The graph may well load with it, so it goes only if nothing needs it. */
  tolerable: boolean;
}

export class Repair {
  readonly history: OpHistory;
  readonly types: OpTypes;
  readonly release: string;
  readonly options: GraphRepairOptions;
  /** The tensors and nodes that must go on working. */
  readonly needed: readonly string[];
  readonly changes: Change[] = [];
  readonly warnings: string[] = [];
  /** By function, then by node: names outlast the passes, and nodes do not. */
  readonly obstacles = new Map<string | undefined, Map<string, Obstacle>>();
  /** By function, the nodes that were added, replaced or given other inputs. */
  readonly written = new Map<string | undefined, string[]>();

  constructor(
    history: OpHistory,
    types: OpTypes,
    options: GraphRepairOptions,
    needed: readonly string[],
  ) {
    this.history = history;
    this.types = types;
    this.release =
      options.runtime === undefined ? history.newest : history.resolve(options.runtime);
    this.options = options;
    this.needed = needed;
  }

  /** Records a node that cannot stay as it is. The first grave reason is the one given. */
  block({ name, functionName }: GraphNode, reason: string, tolerable = false): void {
    const inBody = this.obstacles.get(functionName) ?? new Map<string, Obstacle>();
    this.obstacles.set(functionName, inBody);
    if (inBody.get(name)?.tolerable ?? true) inBody.set(name, { reason, tolerable });
  }
}

export function changeAt(
  { name, functionName }: GraphNode,
  action: ChangeAction,
  detail: string,
): Change {
  return { action, name, ...(functionName && { function: functionName }), detail };
}
