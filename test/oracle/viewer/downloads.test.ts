// Real Keras and TensorFlow load what the page downloads.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { downloadBy, drop } from "../../support/browser.mjs";
import { root, scratchFolder } from "../../support/cli.js";
import { BUTTON, choose } from "../../support/repairs.js";
import { describeInBrowser, openViewer, test } from "../../support/viewer.js";
import { convertAndJudge, storedJobs } from "../convert/sweep.mjs";
import { pythonFor } from "../environment.mjs";

describeInBrowser("a download", () => {
  test("of an old .h5 computes the same in Keras 3", async () => {
    const page = await openViewer();
    const inPage = async ({ input, output }, { keras }) => {
      await drop(page, input);
      await choose(page, "Keras release to load it", keras);
      await (await downloadBy(page, BUTTON)).saveAs(output);
      return { warnings: await page.locator(".outcome li").allTextContents() };
    };
    const job = storedJobs("3.16").find(({ name }) => name === "recurrent_hard_sigmoid");
    const results = await convertAndJudge(inPage, scratchFolder(), "3.16", [
      { ...job, extension: ".keras" },
    ]);
    expect(results).toMatchObject([{ outcome: "same" }]);
  });

  test("of a renamed checkpoint unzips, and restores each layer's own values", async () => {
    const [graph, run] = ["graph.meta", "run"].map((name) =>
      join(root, "examples/built-twice", name),
    );
    const page = await openViewer();
    await drop(page, graph, run);
    const zip = await (await downloadBy(page, BUTTON)).path();
    const args = [join(import.meta.dirname, "restore.py"), zip, graph, run];
    const printed = execFileSync(pythonFor("1.14"), args, { cwd: scratchFolder(), stdio: "pipe" });
    const { restored, saved } = JSON.parse(printed);
    const secondCopy = Object.entries(saved).map(([key, sum]) => [
      key.replace(/^dense(_1)?/, (_, second) => (second ? "dense_3" : "dense_2")),
      sum,
    ]);
    expect(restored).toEqual({ ...saved, ...Object.fromEntries(secondCopy) });
  });
});
