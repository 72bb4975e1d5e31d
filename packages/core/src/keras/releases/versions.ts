// Releases as numbers, for rules that hold from one release on.
import type { Generation } from "../graph/types.js";
import { isStandalone } from "./spans.js";

/** 315 is Keras 3.15, 204 is tf.keras 2.4 and 102 is Keras 1.2. */
export type Version = number;

/** The old `keras` package's 2.0 to 2.3 are 180 to 183, and TensorFlow 1's own Keras is 190. */
export const STANDALONE_2 = 180;

export const generationOf = (version: Version): Generation =>
  version >= 300 ? 3 : version >= STANDALONE_2 ? 2 : 1;

/** From a file's `keras_version`. Before 2.5, tf.keras did not give TensorFlow's version. */
export function versionThatWrote(stated: string | undefined, generation: Generation): Version {
  const [, major, minor, ofTensorFlow] = /^([0-3])\.(\d+)\.\d+(-tf)?/.exec(stated ?? "") ?? [];
  if (major === undefined) return { 1: 100, 2: 215, 3: 399 }[generation];
  const version = 100 * Number(major) + Number(minor);
  if (ofTensorFlow) return version === 203 ? 202 : version === 202 ? 200 : 190;
  return version >= 200 && version < 204 ? STANDALONE_2 + Number(minor) : version;
}

/** Of a release such as "3.15" or "standalone-2.3". */
export function versionOf(release: string): Version {
  const [major = 0, minor = 0] = release.replace("standalone-", "").split(".").map(Number);
  return isStandalone(release) ? STANDALONE_2 + minor : 100 * major + minor;
}

/** These releases save `training=True` unasked for some layers, and `predict` and `fit` overrule it. */
export const overrulesTraining = (version: Version) => version >= 300 && version < 316;
