// Follows `load_weights` from the file's name to each weight.
import { parseKeras } from "../../keras/releases/names.js";
import type { TensorStore } from "../../model/store.js";
import { objectsIn } from "../objects/stored-objects.js";
import { loadByObject } from "./by-object.js";
import { loadByPath } from "./by-path.js";
import { loadByPosition } from "./by-position.js";
import { savedIn } from "./describe/index.js";
import { unbuiltError } from "./errors.js";
import type { KerasExpectation, Saved } from "./expectation.js";
import type { Load } from "./load.js";
import { type Refusal, refusalOf } from "./opening.js";

export interface KerasBinding {
  /** Its release is one of those that are recorded. */
  expected: KerasExpectation;
  store: TensorStore;
  saved: Saved;
  refusal?: Refusal;
  /** Undefined if the file is refused, or if too little is known of the model to follow the load. */
  load?: Load;
}

async function loadOf(expected: KerasExpectation, store: TensorStore): Promise<Load | undefined> {
  const { keras } = store;
  if (!keras?.weights) return loadByObject(expected, store, (await objectsIn(store)).objects);
  const { weights } = keras;
  const load =
    weights.by === "path"
      ? loadByPath(expected, weights)
      : loadByPosition(expected, weights, keras);
  if (load && expected.model.unbuilt)
    load.error = unbuiltError(expected.release, weights.by) ?? load.error;
  return load;
}

export async function bindKeras(
  given: KerasExpectation,
  store: TensorStore,
): Promise<KerasBinding> {
  const expected = { ...given, release: parseKeras(given.release).release };
  const { keras } = store;
  // The program's own config may lie beside the weights and fit them, yet says nothing of them.
  const isBorrowed =
    keras?.configBeside && [given.path, given.configBeside].includes(keras.configBeside);
  // A config alone names weights that it does not hold.
  const saved: Saved =
    keras && !keras.weights && (keras.config !== undefined || store.tensors.size === 0)
      ? { model: { weights: [], layers: [] } }
      : await savedIn(isBorrowed ? { ...store, keras: { ...keras, config: undefined } } : store);
  const sides = { expected, store, saved };
  if (expected.pairOnly) return sides;
  const refusal = refusalOf(expected, store);
  return refusal ? { ...sides, refusal } : { ...sides, load: await loadOf(expected, store) };
}
