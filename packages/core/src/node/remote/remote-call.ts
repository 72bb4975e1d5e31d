// One call of the library that has URLs among its paths. It keeps the network's troubles from
// passing for facts about the model.
import { AsyncLocalStorage } from "node:async_hooks";
import { CkptdiffError, DamagedFileError } from "../../base/errors.js";
import { listed } from "../../base/wording.js";
import type { FileSystem } from "../../io/file-system.js";
import { basename, isWebUrl, withoutTrailingSlash } from "../../io/paths.js";
import type { CheckpointReader } from "../../jobs/open-checkpoint.js";
import { type CauseCode, damageCodes } from "../../report/codes.js";
import type { Finding } from "../../report/types.js";
import { splitBucket } from "./buckets.js";
import { RemoteFiles } from "./remote-files.js";
import { networkError, PATIENCE, requester } from "./request.js";
import { TypedUrls } from "./typed-urls.js";

/** The causes that rest on a file's absence, and the files that each would miss. */
const MISSED = new Map<CauseCode, RegExp>([
  ["shard-missing", /\.(index|safetensors|h5)$/],
  ["variables-folder-missing", /\/variables\.index$/],
  ["asset-missing", /\/assets\//],
  ["stale-state-file", /\.index$/],
  ["serving-layout", /\/saved_model\.pb$/],
  ["wrong-file-kind", /\/saved_model\.pb$/],
]);

export interface Outcome {
  notes: string[];
  findings?: Finding[];
  notChecked?: string[];
  /** Only a repair has this. */
  remaining?: unknown;
}

function requireBucket(path: string): void {
  if (!/^(gs|s3|hf):\/\//.test(path) || splitBucket(path)) return;
  const form = path.startsWith("hf:")
    ? "hf://[datasets/|spaces/]OWNER/NAME[@REVISION][/PATH]"
    : `${path.slice(0, 5)}BUCKET[/PATH]`;
  throw new CkptdiffError("usage", `${path}: such a path has the form ${form}`, { path });
}

/** One for all calls: Node 20 keeps each that was ever used, and visits them at every promise. */
const currentRead = new AsyncLocalStorage<{ call: RemoteCall; signal: AbortSignal } | undefined>();

export class RemoteCall {
  /** The typed paths, without their queries. */
  readonly paths: string[];
  readonly files: FileSystem;
  readonly #urls: TypedUrls;
  readonly #remote: RemoteFiles;
  readonly #signal: AbortSignal | undefined;
  #isJob = false;
  #failure: CkptdiffError | undefined;

  constructor(typed: readonly string[], signal?: AbortSignal, patience = PATIENCE) {
    this.#urls = new TypedUrls(typed);
    this.#signal = signal;
    this.paths = this.#urls.paths;
    for (const path of this.paths) requireBucket(path);
    const request = requester(patience, () => {
      const read = currentRead.getStore();
      return read?.call === this ? read.signal : signal;
    });
    const remote = new RemoteFiles(request, this.#urls);
    this.#remote = remote;
    this.files = {
      // A web server is asked for names that are only guesses, and may answer those with anything.
      stat: (path) =>
        isWebUrl(path) ? remote.stat(path) : this.#watching(() => remote.stat(path)),
      list: (folder) => this.#watching(() => remote.list(folder)),
      open: async (path) => {
        const file = await remote.open(path);
        return { ...file, readInto: (...range) => this.#watching(() => file.readInto(...range)) };
      },
    };
  }

  /** A search skips what it cannot read, and would settle on another model. So a failure stays. */
  async #watching<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#failure) throw this.#failure;
    try {
      return await work();
    } catch (error) {
      if (this.#isJob && error instanceof CkptdiffError && error.code === "network")
        this.#failure ??= error;
      throw error;
    }
  }

  #denial(matches: (path: string) => boolean): CkptdiffError | undefined {
    const found = [...this.#remote.denied].find(([path]) => matches(path));
    return found && networkError(...found);
  }

  /** For work that is not run through `answer`, where a denial would pass for absence unseen. */
  strictFiles(): FileSystem {
    const stat = async (path: string) => {
      const found = await this.files.stat(path);
      const denial = found ? undefined : this.#denial((each) => each === path);
      if (denial) throw denial;
      return found;
    };
    return { ...this.files, stat };
  }

  /** The truer reason why a job gave no answer. */
  async #blame(error: unknown): Promise<unknown> {
    this.#signal?.throwIfAborted();
    if (this.#failure) return this.#failure;
    const code = error instanceof CkptdiffError ? error.code : undefined;
    if (error instanceof DamagedFileError || code === "refused")
      await this.#remote.requireUnchanged();
    if (code === "refused")
      return this.#denial((path) => path.endsWith("/variables.index")) ?? error;
    const missed = code === "not-found" ? (error as CkptdiffError).path : undefined;
    if (!missed) return error;
    return (
      this.#denial((path) => path === missed) ??
      this.#denial((path) => path.startsWith(missed)) ??
      error
    );
  }

  /** Runs work whose result is no report. */
  async attempt<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isJob = true;
    try {
      const result = await work().catch(async (error) => {
        throw await this.#blame(error);
      });
      if (this.#failure) throw this.#failure;
      return result;
    } finally {
      this.#isJob = false;
    }
  }

  async answer<Result extends Outcome>(job: () => Promise<Result>): Promise<Result> {
    const result = await this.attempt(job);
    // What `fix` has written by now stands, and it checked what it copied.
    if (!result.remaining) {
      this.#signal?.throwIfAborted();
      await this.#requireFounded(result.findings ?? []);
    }
    const unseen = this.#unseen();
    const notes = [...result.notes, ...this.#queryNote()];
    return result.notChecked
      ? { ...result, notes, notChecked: [...result.notChecked, ...unseen] }
      : { ...result, notes: [...notes, ...unseen] };
  }

  async #requireFounded(findings: readonly Finding[]): Promise<void> {
    for (const { code, severity } of findings) {
      const missed = severity === "error" ? MISSED.get(code) : undefined;
      const denial = missed && this.#denial((path) => missed.test(path) && !this.#isGuess(path));
      if (denial) throw denial;
    }
    // Files of two saves together look like damage.
    if (findings.some(({ code }) => damageCodes.includes(code)))
      await this.#remote.requireUnchanged();
  }

  /** A typed path is tried as a prefix and as a file before it is taken for a folder. */
  #isGuess(path: string): boolean {
    return this.paths.some((typed) => path.replace(/\.index$/, "") === withoutTrailingSlash(typed));
  }

  #unseen(): string[] {
    const { denied } = this.#remote;
    // A name that was tried as a prefix too is told once, by its index.
    const isTold = (path: string) => !this.#isGuess(path) && !denied.has(`${path}.index`);
    const names = [...denied.keys()].filter(isTold);
    if (names.length === 0) return [];
    const which = listed([...new Set(names.map(basename))], 8);
    return [`The server denies access to ${which}, which were therefore taken to be absent.`];
  }

  #queryNote(): string[] {
    if (!this.#urls.hidesQuery) return [];
    const isMarked = this.paths.some((path) => /^\w+:\/\/query\d+@/.test(path));
    const marks = isMarked ? ' A mark such as "query2@" stands for that of the second path.' : "";
    return [
      `A URL's query may be secret, so it is not shown: put it back in any command that you copy.${marks}`,
    ];
  }

  /** A reader's methods each take a signal of their own, which has to reach their requests. */
  stoppable(reader: CheckpointReader): CheckpointReader {
    const under = <Result>(signal: AbortSignal | undefined, work: () => Result) =>
      currentRead.run(signal && { call: this, signal }, work);
    async function* stream(chunks: AsyncGenerator<Uint8Array>, signal: AbortSignal | undefined) {
      try {
        for (;;) {
          const next = await under(signal, () => chunks.next());
          if (next.done) return;
          yield next.value;
        }
      } finally {
        await chunks.return(undefined);
      }
    }
    return {
      ...reader,
      read: (key, options) => under(options?.signal, () => reader.read(key, options)),
      stats: (key, options) => under(options?.signal, () => reader.stats(key, options)),
      bytes: (key, options) => stream(reader.bytes(key, options), options?.signal),
      npy: (key, options) => stream(reader.npy(key, options), options?.signal),
    };
  }
}
