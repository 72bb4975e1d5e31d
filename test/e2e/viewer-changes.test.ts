// The page as files, choices and views change under it.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { downloaded, dragOver, drop, settled } from "../support/browser.mjs";
import { caseNamed } from "../support/cases.js";
import { ckptdiff, copyOf, fixtures, scratchFolder } from "../support/cli.js";
import {
  codesShown,
  describeInBrowser,
  expectSameAsCommand,
  openViewer,
  test,
} from "../support/viewer.js";
import { writeZeroCheckpoint } from "../support/zero-checkpoint.js";

const inCase = (name, path) => join(caseNamed(name).folder, path);
const poll = (read) => expect.poll(read, { timeout: 30_000 });
const focused = (page) =>
  page.evaluate(() => document.activeElement.id || document.activeElement.tagName);
const pair = (name) =>
  [".index", ".data-00000-of-00001"].map((end) => join(fixtures, "values", name + end));

async function paste(page, text) {
  await page.getByRole("button", { name: "Paste a log" }).click();
  await page.getByRole("textbox").fill(text);
  await page.getByRole("button", { name: "Diagnose" }).click();
  await settled(page);
}

describeInBrowser("the viewer, as things change", () => {
  test("verifying covers both sides, says how it went, and outlasts a swap and a graph", async () => {
    const page = await openViewer();
    await drop(page, inCase("files-data-bit-flipped", "run"));
    await drop(page, inCase("files-training-folder", "run"));
    await page.getByLabel("Verify checksums").check();
    await page.getByText("Verification found damage.").waitFor();
    await page.getByRole("button", { name: "Swap" }).click();
    await drop(page, inCase("names-twice-mlp", "graph.meta"));
    expect(await page.locator("#command pre").innerText()).toBe("ckptdiff diff run-2 run --verify");
    await page.getByRole("button", { name: "Remove graph.meta" }).click();
    await page.getByRole("button", { name: "Remove run", exact: true }).click();
    await page.getByText("Verified: every tensor matches its checksum.").waitFor();
    expect(await downloaded(page, "Markdown")).toContain("`ckptdiff check run-2 --verify`");
  });

  test("a folder that was repaired on disk is read again", async () => {
    const cwd = copyOf(caseNamed("files-data-cut").folder);
    const data = "run/model.ckpt.data-00000-of-00001";
    const page = await openViewer();
    await drop(page, join(cwd, "run"));
    cpSync(inCase("files-data-bit-flipped", data), join(cwd, data));
    writeFileSync(join(cwd, "run/checkpoint"), 'model_checkpoint_path: "model.ckpt"\n');
    await page.getByLabel("Verify checksums").check();
    expect(await page.getByRole("alert").innerText()).toContain("has changed or gone");
    await drop(page, join(cwd, "run"));
    await expectSameAsCommand(page, ["check", "run", "--verify"], { cwd });
  });

  test("reading a large folder shows its progress, and Remove all stops it", async () => {
    const folder = scratchFolder();
    for (let at = 0; at < 3000; at++) writeFileSync(join(folder, `${at}.png`), "");
    const page = await openViewer();
    await drop(page, inCase("files-training-folder", "run"));
    await (await dragOver(page, [folder]))();
    await page.locator(".progress", { hasText: /^Reading .* files?/ }).waitFor();
    await page.getByRole("button", { name: "Remove all" }).click();
    await settled(page);
    expect(await page.locator(".welcome").count()).toBe(1);
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  test("a drag outlasts the removal of what lies under it, whether it ends in a drop or not", async () => {
    const page = await openViewer();
    const removeAll = async () => {
      await page.getByRole("button", { name: "Remove all" }).dispatchEvent("click");
      await page.locator(".welcome").waitFor();
    };
    const run = inCase("files-training-folder", "run");
    await drop(page, run);
    const letGo = await dragOver(page, [run]);
    await removeAll();
    await letGo();
    await page.locator("#command", { hasText: "ckptdiff check run" }).waitFor();

    const giveUp = await dragOver(page, [run]);
    await removeAll();
    await giveUp({ outside: true });
    expect(await page.locator(".drop-veil, #command").count()).toBe(0);
  });

  test("text with no known error leaves the example, and a file can be made a log", async () => {
    const page = await openViewer();
    await page.getByRole("button", { name: /run twice/ }).click();
    await page.locator(".finding").waitFor();
    await paste(page, "Epoch 1/5");
    expect(await page.getByRole("alert").innerText()).toContain("no loading error");
    expect(await codesShown(page)).toEqual(["graph-built-twice"]);
    await poll(() => focused(page)).toBe("MAIN");

    const cwd = scratchFolder();
    writeFileSync(join(cwd, "cell.md"), "NotFoundError: Key dense/bias not found in checkpoint\n");
    await drop(page, join(cwd, "cell.md"));
    await page.getByRole("button", { name: "Read as a log" }).click();
    await expectSameAsCommand(page, ["explain", "cell.md"], { cwd });
  });

  test("two graphs are compared by themselves, and two exports on request", async () => {
    const sides = (release, name) =>
      ["small-0-original", "small-4-insert-pool"].map((edit) =>
        join(fixtures, "graph-diff", release, edit, name),
      );
    const page = await openViewer();
    for (const path of sides("1.14", "frozen.pb")) await drop(page, path);
    const typed = JSON.parse(ckptdiff(["diff", ...sides("1.14", "frozen.pb"), "--json"]).stdout);
    expect(await page.locator(".graph-side li").count()).toBe(typed.graphChanges.length);
    expect(JSON.parse(await downloaded(page, "JSON")).graphChanges).toEqual(typed.graphChanges);

    await page.getByRole("button", { name: "Remove all" }).click();
    for (const path of sides("2.19", "export")) await drop(page, path);
    await page.getByLabel("Compare signatures").check();
    await page.locator("#command", { hasText: "diff export export-2 --signatures" }).waitFor();
    await page.getByLabel("Compare graphs").check();
    await page.locator(".graph-diff").waitFor();
  });

  test("a run's saves are compared on request", async () => {
    const run = join(fixtures, "graph-diff/runs/checkpoints");
    const page = await openViewer();
    await drop(page, run);
    await page.getByRole("tab", { name: "Steps" }).click();
    await page.getByRole("button", { name: "Compare the saves" }).click();
    await page.getByText("ckptdiff inspect checkpoints --steps").waitFor();
    const { steps } = JSON.parse(ckptdiff(["inspect", run, "--steps", "--json"]).stdout);
    expect(await page.locator(".changes tbody tr").count()).toBe(steps.length);
  });

  test("the strip is one tab stop, and a release's blockers come into view", async () => {
    const page = await openViewer({ viewport: { width: 1200, height: 620 } });
    await drop(page, inCase("serving-keras2-save", "export"));
    expect(await page.locator('.strips [tabindex="0"]').count()).toBe(1);
    await page.locator('.strips [tabindex="0"]').press("Home");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Enter");
    const blocker = page.locator(".finding.tone-error h2").first();
    await poll(async () => (await blocker.boundingBox()).y).toBeLessThan(590);
    expect((await blocker.boundingBox()).y).toBeGreaterThan(
      (await page.locator(".strips").boundingBox()).y,
    );
  });

  test("the user's place outlasts a change of view, and the theme a reload", async () => {
    const keys = Array.from(
      { length: 400 },
      (_, at) => `block_${at >> 1}/${at % 2 ? "bias" : "kernel"}`,
    );
    const page = await openViewer();
    await drop(page, ...writeZeroCheckpoint(join(scratchFolder(), "model"), keys, [2, 3]));
    const tree = page.getByRole("tree");
    const scrolled = () => tree.evaluate(({ scrollTop }) => scrollTop);
    await page.keyboard.press("2");
    await page.getByRole("button", { name: "Open all" }).click();
    await tree.evaluate((element) => element.scrollTo(0, 9000));
    await tree.getByText("block_100/").waitFor();
    await page.keyboard.press("3");
    await page.getByRole("button", { name: /^block_7\/, / }).press("Enter");
    await page.keyboard.press("2");
    await tree.getByText("block_100/").waitFor();
    expect(await scrolled()).toBe(9000);

    await page.getByLabel("Search the keys").fill("block_1");
    await poll(scrolled).toBe(0);
    await page.getByRole("tab", { name: "Sizes" }).click();
    await page.getByRole("button", { name: /^kernel, / }).click();
    await page.keyboard.press("2");
    await tree
      .locator('[aria-selected="true"][data-cursor="true"] [title="block_7/kernel"]')
      .waitFor();

    await page.getByLabel("Search the keys").fill("(?=a)");
    await page.getByText("taken as plain text").waitFor();
    await page.getByRole("button", { name: "Switch between light and dark" }).click();
    await page.reload();
    await page.locator('html[data-theme="dark"]').waitFor();
  });

  test("on a phone, Changes shows NaN for what it is, and leads to the layer's keys", async () => {
    const page = await openViewer({ viewport: { width: 360, height: 740 } });
    await drop(page, ...pair("before"));
    await drop(page, ...pair("after"));
    await page.getByRole("tab", { name: "Changes" }).click();
    await page.getByRole("button", { name: "Compare the values" }).click();
    const row = page.getByRole("row", { name: /^burnt/ });
    expect(await row.innerText()).toContain("NaN or infinite");
    expect((await row.locator("td").first().boundingBox()).width).toBeGreaterThan(250);
    await row.getByRole("button").click();
    await poll(() => page.locator(".footer [role=status]").innerText()).toMatch(/^2 of /);
    await page.getByRole("tab", { name: /Diagnosis/ }).click();
    await page.keyboard.press("n");
    await poll(() => focused(page)).toBe("key-tree");
    expect(await page.locator('[data-cursor="true"]').innerText()).toContain("flipped");
  });
});
