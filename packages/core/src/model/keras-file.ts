// What a Keras file holds, whichever container it is. Nothing here is interpreted yet.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** Told by content, never by the file's name. */
export type KerasContainer =
  /** HDF5 with a config, and weights by position. */
  | "h5-model"
  /** HDF5 with weights by position and no config. */
  | "h5-weights"
  /** HDF5 with weights by path, as in `.weights.h5`. */
  | "weights-h5"
  /** A `.weights.json` and the HDF5 files that it lists. */
  | "weights-sharded"
  /** HDF5 with neither a config nor weights that Keras would find. */
  | "other-hdf5"
  | "keras-zip"
  /** The members of a `.keras` zip, in a folder. */
  | "keras-folder"
  /** JSON or YAML with no weights. */
  | "config"
  /** Keras 2. Its weights are an object-based checkpoint, in `variables/`. */
  | "saved-model";

/** One HDF5 dataset. */
export interface KerasTensor {
  /** Its path in the HDF5 file with no leading slash, such as `layers/dense/vars/0`. */
  key: string;
  dtype: string;
  shape: number[];
  bytes: number;
}

export interface NamedWeight {
  /** As `weight_names` has it, such as `dense/kernel:0`. */
  name: string;
  tensor: KerasTensor;
}

export interface WeightsByPosition {
  by: "position";
  /** In the order of `layer_names`, those without weights too. */
  layers: { name: string; weights: NamedWeight[] }[];
  /** The model's own weights. Undefined if the writer was too old to have that group. */
  topLevel: NamedWeight[] | undefined;
  optimizer: NamedWeight[];
}

/** A layer, optimizer or metric that has a `vars` group, be it empty. */
export interface SavedObject {
  /** Such as `layers/dense_1`, and "" for the model. Windows' backslashes are made slashes. */
  path: string;
  /** The name that its author gave it, which later releases of Keras 3 record. */
  name: string | undefined;
  /** By their names in `vars`, in numeric order: "0", "1" and so on. */
  variables: Map<string, KerasTensor>;
}

export interface WeightsByPath {
  by: "path";
  objects: Map<string, SavedObject>;
  /** Keras 2 on Windows wrote `layers\dense`, which Keras elsewhere does not find. */
  backslashes: boolean;
}

/** One entry of a SavedModel's `keras_metadata.pb`, or of its object graph in older releases. */
export interface SavedModelObject {
  /** Its node in the object graph, which the checkpoint numbers alike. */
  nodeId: number;
  /** Such as `root.layer_with_weights-0`, where the file says. */
  path: string | undefined;
  /** Such as `_tf_keras_layer`. */
  identifier: string;
  metadata: Json;
}

export interface KerasFile {
  path: string;
  container: KerasContainer;
  /** The folder of a zip that holds its members. Keras finds them only at the top. */
  folderInZip?: string;
  /** Set for a whole model in HDF5 whose `model_weights` is not there, or lists no layers. */
  weightsGroup?: "absent" | "unlisted";
  /** Every file that it is made of. */
  parts: string[];
  /** The `keras_version` that it states, as in "2.2.4-tf". tf.keras 2.3 and 2.4 both say "2.4.0". */
  writtenBy: string | undefined;
  backend: string | undefined;
  /** `{class_name, config, …}`. NaN and the infinities are numbers, and YAML's tuples are arrays. */
  config: Json | undefined;
  /** The JSON as it is stored, where 1.0 still differs from 1. Undefined for YAML. */
  configText: string | undefined;
  /** The file that the config came from, if it lay beside the weights and not in them. */
  configBeside: string | undefined;
  /** `training_config`. A `.keras` has `compile_config` inside its config instead. */
  trainingConfig: Json | undefined;
  /** Sizes by path below `assets/`, such as `layers/string_lookup/vocabulary.txt`. */
  assets: Map<string, number>;
  /** Undefined for a config, a SavedModel, and a zip that has no weights. */
  weights: WeightsByPosition | WeightsByPath | undefined;
  /** Every dataset by its key, whether or not `weights` reaches it. */
  tensors: Map<string, KerasTensor>;
  /** For a SavedModel only. Its `config` is the metadata of the first. */
  savedObjects: SavedModelObject[] | undefined;
}

/** Nothing is held open between calls, so there is nothing to close. */
export interface OpenKerasFile extends KerasFile {
  /** A tensor's bytes, little-endian and in row-major order. Each piece holds whole elements. */
  pieces(key: string): AsyncIterable<Uint8Array>;
  /** The elements of a tensor of strings. */
  strings(key: string): Promise<Uint8Array[]>;
  readAsset(path: string): Promise<Uint8Array>;
}
