// Whether a release's `load_model` opens a file at all.
import type { KerasContainer, KerasFile } from "../../model/keras-file.js";
import type { Layer } from "../graph/types.js";
import { weightsWithin } from "../graph/weights.js";
import { opens } from "../releases/recorded.js";
import { isKeras3, within } from "../releases/spans.js";
import { noConfig, notOpened } from "./errors.js";
import type { FormatFault, Obstacle } from "./types.js";

const NOUNS: Partial<Record<KerasContainer, string>> = {
  "keras-zip": "a .keras zip",
  "keras-folder": "an unzipped .keras",
  "saved-model": "a SavedModel",
};

/** The extension under which this release finds the right reader, if the file lacks it. */
export function extensionNeeded({ path, container }: KerasFile, release: string) {
  if (container === "keras-zip") return path.endsWith(".keras") ? undefined : ".keras";
  const goesByName = container === "h5-model" && isKeras3(release);
  return goesByName && !/\.(h5|hdf5)$/.test(path) ? ".h5" : undefined;
}

export function openingObstacle(file: KerasFile, release: string): Obstacle | undefined {
  const { container, path } = file;
  const isHdf5 = /h5|hdf5/.test(container);
  const refused = (fault: FormatFault, what: string, error = notOpened(release, path, isHdf5)) =>
    ({ cause: "format", fault, stage: "opening", what, layers: [], error }) satisfies Obstacle;
  const isRead = isHdf5 && (!isKeras3(release) || /\.(h5|hdf5)$/.test(path));
  const lacksConfig = isRead ? noConfig(release, path) : undefined;

  if (container === "config")
    return refused("config-only", "It holds the architecture alone, and no weights.");
  if (container === "other-hdf5")
    return refused("not-keras", "It has no config and no weights of Keras's.", lacksConfig);
  if (container.includes("weights"))
    return refused("weights-only", "It holds weights alone, and no architecture.", lacksConfig);
  if (!opens(release, container))
    return refused("container", `It is ${NOUNS[container]}, which this Keras does not load.`);
  if (extensionNeeded(file, release)) {
    const contents = NOUNS[container] ?? "an HDF5 file";
    return refused("extension", `It is ${contents}, and Keras picks its reader by the extension.`);
  }
  if (file.folderInZip !== undefined) {
    return refused(
      "folder-in-zip",
      `Its members are in the folder ${file.folderInZip}, and Keras looks only at the top of the zip.`,
      `KeyError: "There is no item named 'config.json' in the archive"`,
    );
  }
  if (container === "saved-model" && file.config === undefined) {
    const what =
      "It is a SavedModel that Keras 2's model.save did not write, so it lists no layers.";
    return { ...refused("not-keras", what), error: undefined };
  }
  if (container.startsWith("keras-") && !file.weights) {
    const error = "ValueError: Expected a model.weights.h5 or model.weights.npz file.";
    return refused("config-only", "It has no model.weights.h5 among its members.", error);
  }
  return undefined;
}

/** Keras writes the config first, so a save that was stopped leaves it without its weights. */
export function unsavedWeights({ weightsGroup }: KerasFile, model: Layer): Obstacle | undefined {
  if (!weightsGroup) return undefined;
  if (weightsGroup === "unlisted" && weightsWithin(model).length === 0) return undefined;
  const lack =
    weightsGroup === "absent"
      ? "It has no group model_weights"
      : "Its group model_weights lists no layers";
  const what = `${lack}. A save that was stopped early leaves such a file.`;
  return { cause: "format", fault: "config-only", stage: "opening", what, layers: [] };
}

/** What keeps an older release from the configs in a SavedModel. */
export function unreadMetadata(writer: string | undefined, release: string): Obstacle[] {
  const shared = { cause: "config", stage: "building", layers: [] } as const;
  if (writer && within("2.6..", writer) && within("..2.5", release)) {
    const what =
      "Its configs are in keras_metadata.pb alone, and this Keras needs them in the graph.";
    return [
      { ...shared, what, error: "JSONDecodeError: Expecting value: line 1 column 1 (char 0)" },
    ];
  }
  if (!writer || !within("2.2..", writer) || !within("..2.1", release)) return [];
  const what =
    "Its configs are in the form of 2.2 and later, from which this Keras rebuilds only some models.";
  return [{ ...shared, what, mayPass: true }];
}
