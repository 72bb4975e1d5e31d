// The page answers what its user asked, whatever else came along with the files.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { logText } from "../../packages/core/test/logs/recorded.js";
import { downloaded, drop, settled } from "../support/browser.mjs";
import { caseNamed } from "../support/cases.js";
import { ckptdiff, copyOf, fixtures, scratchFolder } from "../support/cli.js";
import { choose } from "../support/repairs.js";
import {
  codesShown,
  describeInBrowser,
  expectSameAsCommand,
  openViewer,
  test,
} from "../support/viewer.js";
import { writeZeroCheckpoint } from "../support/zero-checkpoint.js";

const inCase = (name, path) => join(caseNamed(name).folder, path);
const command = (page) => page.locator("#command pre").innerText();
const verdict = (page) => page.locator(".verdict").getAttribute("data-verdict");

async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await settled(page);
}

describeInBrowser("the user's own question", () => {
  test("a run's stray graph and subfolder displace nothing, and a broken graph fails", async () => {
    const cwd = copyOf(caseNamed("files-training-folder").folder);
    const [graph, run] = [join(cwd, "new.meta"), join(cwd, "run")];
    cpSync(inCase("names-twice-mlp", "graph.meta"), graph);
    cpSync(join(run, "model.ckpt-900.meta"), join(run, "model.meta"));
    cpSync(inCase("healthy-slim", "run"), join(run, "warmstart"), { recursive: true });
    rmSync(join(run, "checkpoint"));
    const page = await openViewer();
    for (const path of [graph, run]) await drop(page, path);
    await expectSameAsCommand(page, ["diff", "new.meta", "run/model.ckpt-1000"], { cwd });
    expect(await verdict(page)).toBe("fails");

    await press(page, "Remove all");
    cpSync(inCase("files-lfs-meta", "run/model.ckpt.meta"), graph);
    for (const path of [graph, run]) await drop(page, path);
    expect(await codesShown(page)).toEqual(["lfs-pointer"]);
  });

  test("a chosen step outlasts a graph and a log that begins like other files", async () => {
    const log = join(scratchFolder(), "output.txt");
    const start = 'model_checkpoint_path: "run/model.ckpt"\n 1/9 [>....] - ETA: 3s\b\b\b\b\r';
    writeFileSync(log, start + readFileSync(join(fixtures, "logs/1.14/built-twice.log"), "utf8"));
    const page = await openViewer();
    await drop(page, inCase("files-training-folder", "run"));
    await choose(page, /^Model/, "run/model.ckpt-900");
    for (const path of [inCase("names-twice-mlp", "graph.meta"), log]) await drop(page, path);
    expect(await command(page)).toBe("ckptdiff explain output.txt graph.meta run/model.ckpt-900");
  });

  test("the strip and the Markdown agree with the verdict", async () => {
    const page = await openViewer();
    await drop(page, join(fixtures, "runtime/contrib-op"));
    await choose(page, "TensorFlow release to load it", "2.4");
    expect(await verdict(page)).toBe("fails");
    expect(await page.locator('.strips [aria-pressed="true"]').getAttribute("class")).not.toBe(
      "tone-ok",
    );
    expect(await downloaded(page, "Markdown")).toContain(
      "`ckptdiff check contrib-op --runtime 2.4`",
    );
  });

  test("beside a log, a release that loads the model is a way out", async () => {
    const model = join(fixtures, "runtime/several-new-ops");
    const log = join(scratchFolder(), "error.log");
    writeFileSync(log, logText("1.9", "several-new-ops.python"));
    const page = await openViewer();
    for (const path of [model, log]) await drop(page, path);
    const codes = await codesShown(page);
    await choose(page, "TensorFlow release to load it", "2.4");
    await page.getByText("TensorFlow 2.4 has what these files need.").waitFor();
    expect(await codesShown(page)).toEqual(codes);
    expect(await page.locator("main").innerText()).not.toContain("do not show this");
  });

  test("two loose SavedModels each get their own variables", async () => {
    const models = ["serving-module", "serving-session-model"].map((name) =>
      inCase(name, "export"),
    );
    const page = await openViewer();
    for (const model of models) await drop(page, join(model, "saved_model.pb"));
    for (const folder of models.toReversed().map((model) => join(model, "variables")))
      await drop(page, ...readdirSync(folder).map((name) => join(folder, name)));
    const { entries } = JSON.parse(await downloaded(page, "JSON"));
    const typed = JSON.parse(ckptdiff(["diff", ...models, "--json"]).stdout);
    expect(entries.length).toBeGreaterThan(0);
    expect(entries).toEqual(typed.entries);
  });

  test("loose files find their places, and a folder goes whole", async () => {
    const page = await openViewer();
    for (const key of ["a/kernel", "b/kernel"]) {
      const files = writeZeroCheckpoint(join(scratchFolder(), "model"), [key], [2, 3]);
      for (const file of files) await drop(page, file);
    }
    expect(await command(page)).toBe("ckptdiff diff model drop-2/model");
    expect(await page.locator(".parts .absent").count()).toBe(0);

    await press(page, "Remove all");
    const model = inCase("serving-asset-present", "export");
    await drop(page, join(model, "assets/labels.txt"), join(model, "saved_model.pb"));
    const variables = readdirSync(join(model, "variables"));
    await drop(page, ...variables.map((name) => join(model, "variables", name)));
    expect(await verdict(page)).toBe("ok");

    await press(page, "Remove all");
    await drop(page, inCase("files-training-folder", "run"));
    await press(page, "Remove run");
    await page.locator(".welcome").waitFor();
    const pictures = join(scratchFolder(), "pictures");
    mkdirSync(pictures);
    writeFileSync(join(pictures, "a.png"), "x");
    await drop(page, pictures);
    expect(await page.getByRole("alert").innerText()).toContain("among the 1 file");
  });
});
