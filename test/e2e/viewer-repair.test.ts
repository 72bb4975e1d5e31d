// The repaired copies that the page downloads. test/oracle/viewer has real Keras and TensorFlow load them.
import { join } from "node:path";
import { expect } from "vitest";
import { unpack } from "../../packages/core/test/load-weights/support.js";
import { drop } from "../support/browser.mjs";
import { ckptdiff, fixtures, root, scratchFolder } from "../support/cli.js";
import { BUTTON, choose, expectSameBytes } from "../support/repairs.js";
import { describeInBrowser, openViewer, test } from "../support/viewer.js";
import { writeIndex } from "../support/write-index.js";
import { writeZeroCheckpoint } from "../support/zero-checkpoint.js";

describeInBrowser("a download has the bytes that fix writes", () => {
  test("an old Keras model, for each release that is picked", async () => {
    const model = join(root, "examples/old-keras/model.h5");
    const page = await openViewer();
    await drop(page, model);
    for (const release of ["3.15", "3.3"]) {
      await choose(page, "Keras release to load it", release);
      expect(await page.locator(".outcome").count()).toBe(0);
      const said = await expectSameBytes(
        page,
        [model, "--keras", release],
        `model-${release}.keras`,
      );
      expect(said).toContain(`Keras ${release}`);
    }
    await choose(page, "Keras release to load it", "2.4");
    expect(await page.getByRole("button", { name: BUTTON }).count()).toBe(0);
  });

  test("Keras weights, for the release that is picked", async () => {
    const at = unpack(scratchFolder(), /\/thawed\//);
    const paths = [at("2.15/thawed/config/program.json"), at("2.15/thawed/saved.h5")];
    const page = await openViewer();
    for (const path of paths) await drop(page, path);
    await choose(page, "Keras release to load it", "2.4");
    await expectSameBytes(page, [...paths, "--keras", "2.4"], "saved-fixed.h5");
  });

  test("a renamed checkpoint, which says what it leaves unrepaired", async () => {
    const paths = ["graph.meta", "run"].map((name) => join(root, "examples/fine-tune", name));
    const page = await openViewer();
    await drop(page, ...paths);
    const said = await expectSameBytes(page, [...paths, "--init-missing"], "repaired/");
    expect(said).toMatch(/not wholly repaired.*What remains/s);
  });

  test("a SavedModel that is rewritten for an older release", async () => {
    const model = join(fixtures, "fix/pins-assets-and-unused-nodes-1.14/export");
    const page = await openViewer();
    await drop(page, model);
    await choose(page, "TensorFlow release to load it", "1.9");
    await expectSameBytes(page, [model, "--runtime", "1.9"], "export-1.9");
  });
});

describeInBrowser("guesses", () => {
  test("are left out of a checkpoint until they are ticked", async () => {
    const folder = scratchFolder();
    const saved = (name, layers) =>
      writeZeroCheckpoint(
        join(folder, name),
        layers.map((layer) => `${layer}/kernel`),
        [2, 2],
      );
    const page = await openViewer();
    await drop(page, ...saved("new", ["net/stem", "net/head", "net/red", "net/blue"]));
    await drop(page, ...saved("old", ["stem", "head", "east", "west"]));
    const paths = [join(folder, "new"), join(folder, "old")];
    await page.getByLabel(/I have checked them/).waitFor();
    const { findings } = JSON.parse(ckptdiff(["diff", ...paths, "--json"]).stdout);
    const guesses = findings.flatMap((finding) => finding.guesses ?? []);
    expect(guesses).toHaveLength(2);
    expect((await page.locator(".guesses code").allTextContents()).sort()).toEqual(
      guesses.map(({ expected, checkpoint }) => `${checkpoint} → ${expected}`).sort(),
    );
    expect(await expectSameBytes(page, paths, "repaired/")).toContain("not wholly repaired");
    await page.getByLabel(/I have checked them/).check();
    expect(await expectSameBytes(page, [...paths, "--guess"], "repaired/")).toContain("guesses");
  });

  test("that are the whole repair leave nothing to download until then", async () => {
    const at = unpack(scratchFolder(), /\/removed-unnamed\//);
    const paths = ["config/program.json", "saved.h5"].map((name) =>
      at(`2.15/removed-unnamed/${name}`),
    );
    const page = await openViewer();
    for (const path of paths) await drop(page, path);
    expect(await page.getByRole("button", { name: BUTTON }).isDisabled()).toBe(true);
    await page.getByLabel(/I have checked them/).check();
    await expectSameBytes(page, [...paths, "--guess"], "./");
  });
});

describeInBrowser("a large model", () => {
  /** Two checkpoints of 16 MiB a tensor, whose scopes differ. */
  async function openRenamed(count) {
    const folder = scratchFolder();
    const keys = (scope) => Array.from({ length: count }, (_, at) => `${scope}dense_${at}/kernel`);
    const shape = [2048, 2048];
    const page = await openViewer({ fresh: true });
    const wanted = keys("net/").map((key) => [key, shape]);
    await drop(page, ...writeIndex(join(folder, "new"), wanted));
    await drop(page, ...writeZeroCheckpoint(join(folder, "old"), keys(""), shape));
    return page;
  }

  test("shows its progress, and can be cancelled", async () => {
    const page = await openRenamed(120);
    page.on("download", () => page.troubles.push("a download"));
    // The page itself cancels at the first progress, however slowly the test runs.
    const shown = page.evaluate(async () => {
      const bar = () => document.querySelector(".repair .progress");
      while (!bar()?.textContent.includes(" of ")) await new Promise(requestAnimationFrame);
      const text = bar().textContent;
      bar().querySelector("button").click();
      return text;
    });
    await page.getByRole("button", { name: BUTTON }).click();
    expect(await shown).toMatch(/^Writing.* of 1.9 GiB/);
    await page.getByText("Cancelled. Nothing was downloaded.").waitFor();
  });

  test("is refused beyond the limit that the page states", async () => {
    const page = await openRenamed(130);
    await page.getByText("for models of up to 2.0 GiB").waitFor();
    await page.getByRole("button", { name: BUTTON }).click();
    expect(await page.getByRole("alert").innerText()).toContain("more than the page can write");
  });
});
