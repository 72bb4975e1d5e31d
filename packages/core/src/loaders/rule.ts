// What every way of loading tensors into a program has to say.
import type { DamagedFileError } from "../base/errors.js";
import type { Comparison } from "../model/comparison.js";
import type { TensorStore } from "../model/store.js";
import type { Finding, Fix } from "../report/types.js";
import type { Expectation } from "./index.js";
import type { KerasBinding } from "./keras-weights/bind.js";

/** What every expectation has. All of one is plain data, which survives JSON. */
export interface Described {
  /** What to call it in a message. */
  path: string;
  /** Defaults taken, and what could not be learnt, when it was read. */
  notes?: string[];
  notChecked?: string[];
}

export interface LoadRule<Own extends Expectation = Expectation> {
  kind: Own["kind"];
  /** Whether a program of that kind reads this store with this loader. */
  applies(store: TensorStore, expected: Own): boolean;
  bind(expected: Own, store: TensorStore): Promise<Binding>;
}

/** Which stored tensor a loader gives to each variable, and what it raises. */
export interface Binding {
  comparison?: Comparison;
  /** In place of a comparison: Keras loads whole layers, so they are paired before their weights. */
  keras?: KerasBinding;
  /** Why there is no comparison. */
  unknown?: string;
  advice: Advice;
  /** Faults that the comparison does not show. */
  findings?: Finding[];
  notes?: string[];
  notChecked?: string[];
  /** Set if the store's object graph is there but damaged. */
  damage?: DamagedFileError;
}

interface Placed {
  key: string;
  path: string[];
}

/** What could be loaded, once the diagnosis has paired the two sides beyond doubt. */
export interface Salvage<Tensor extends Placed = Placed> {
  comparison: Comparison;
  wanted: Tensor[];
  isWeight(tensor: Tensor): boolean;
  sourceOf(tensor: Tensor): (Placed & { renamed: boolean; fits: boolean }) | undefined;
}

/** The optimizers on the two sides, in words; empty where there is none. */
export interface Optimizers {
  wanted: string;
  saved: string;
  /** The saved one, if its state is left over. */
  replaced: string;
}

/**
 * One loader's wording and snippets. The causes are the same for all loaders, and take these.
 * `code` is what `loadWhatFits` gave, if anything.
 */
export interface Advice {
  loadWhatFits(salvage: Salvage): Fix | undefined;
  newHead(code: Fix[], salvage?: Salvage): Fix[];
  freshOptimizer(code: Fix[], optimizers: Optimizers): Fix[];
  renumbered(code: Fix[]): Fix[];
  /** Where pairs that the user has worked out can be given. */
  takesPairs: string;
  /** Evidence for values that are absent, if the load lets them pass. */
  absenceIsSilent?: string;
  /** Evidence for a variable that takes the stored shape. */
  reshapingIsSilent?: string;
  /** For a change of rank. */
  reshapes?: string;
  /** For a load that fell back on the variables' own names, and found none. */
  fallbackFailed?(code: Fix[]): Pick<Finding, "title" | "evidence" | "fixes">;
  /** For a model that was built twice: other signs of that, and how to stop it. */
  builtTwice?: { signs: string[]; fix: Fix };
  /** For stored tensors that nothing asks for. Absent if this loader is meant to take only some. */
  unused?: { stateFixes: Fix[]; weightsEvidence: string[] };
}
