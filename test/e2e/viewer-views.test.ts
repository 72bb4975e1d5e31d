// The tree, the pictures, the keyboard and accessibility.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { drop, settled } from "../support/browser.mjs";
import { caseNamed } from "../support/cases.js";
import { fixtures, root } from "../support/cli.js";
import {
  describeInBrowser,
  expectAccessible,
  expectSameAsCommand,
  openViewer,
  test,
} from "../support/viewer.js";

const two = caseNamed("forms-two-checkpoints").folder;
const poll = (read) => expect.poll(read, { timeout: 30_000 });
const paneRead = (page) => page.locator('.pane[aria-busy="false"]').waitFor();

async function opened(paths, options) {
  const page = await openViewer(options);
  await drop(page, ...paths);
  return page;
}

const fineTune = (options) => opened([join(root, "examples/fine-tune")], options);

describeInBrowser("the viewer's views", () => {
  test("the tree joins renamed pairs, marks their differences, and filters", async () => {
    const page = await fineTune();
    const count = () => page.locator(".footer [role=status]").innerText();
    await page.locator('[data-code="output-size-changed"]').getByText("in the tree").click();
    await poll(count).toBe("2 of 66 keys");
    const kernel = page.getByRole("treeitem").filter({ hasText: "logits/kernel" });
    expect(await kernel.locator("mark").allInnerTexts()).toEqual(["4", "10"]);
    expect(await page.getByRole("treeitem").first().locator("mark").innerText()).toBe(
      "classifier/",
    );

    await page.getByRole("button", { name: "Clear filters" }).click();
    await page.getByRole("button", { name: "22 renamed" }).click();
    await poll(count).toBe("22 of 66 keys");
    await page.getByLabel("Search the keys").fill("block_[12].*gamma");
    await poll(count).toBe("2 of 66 keys");
  });

  test("a graph on its own lists its variables", async () => {
    const page = await opened([join(root, "examples/built-twice/graph.meta")]);
    await page.keyboard.press("/");
    await page.locator("#key-search:focus").waitFor();
    await page.keyboard.type("dense_2/kernel");
    await poll(() => page.locator(".footer [role=status]").innerText()).toBe("1 of 8 keys");
    const row = page.getByRole("treeitem");
    expect(await row.locator(".across").innerText()).toMatch(/^float32\s*\[\d+, \d+\]$/);
    await row.click();
    await paneRead(page);
    expect(await page.locator(".pane dt").allInnerTexts()).toEqual(["Graph", "Size"]);
  });

  test("the keyboard alone leads from the report to a tensor's values", async () => {
    const page = await fineTune();
    await page.keyboard.press("/");
    await page.locator("#key-search:focus").waitFor();
    await page.keyboard.type("logits/bias$");
    await poll(() => page.getByRole("treeitem").count()).toBe(1);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await paneRead(page);
    expect(await page.locator(".pane h2").innerText()).toBe("classifier/logits/bias");
    expect(await page.locator(".figures").last().locator("tbody tr").count()).toBe(10);
    await page.keyboard.press("Escape");
    await page.locator(".pane").waitFor({ state: "detached" });
  });

  test("only the rows in view are drawn", async () => {
    const page = await fineTune({ viewport: { width: 1200, height: 600 } });
    await page.keyboard.press("2");
    await page.getByRole("button", { name: "Open all" }).click();
    await page.getByRole("tree").press("End");
    await page.getByRole("treeitem").filter({ hasText: "Momentum" }).last().waitFor();
    await poll(() => page.locator('[data-cursor="true"]').innerText()).toContain("kernel/Momentum");
    expect(await page.getByRole("treeitem").count()).toBeLessThan(35);
  });

  test("a tensor shows the values that TensorFlow wrote", async () => {
    const folder = join(fixtures, "formats/dtypes-2.19");
    const truth = JSON.parse(readFileSync(join(folder, "truth.json"), "utf8"));
    const page = await opened([folder]);
    await page.keyboard.press("2");
    await page.getByLabel("Search the keys").fill("^int64$");
    await poll(() => page.getByRole("treeitem").count()).toBe(1);
    await page.getByRole("treeitem").click();
    await paneRead(page);
    const shown = await page.locator(".figures").last().locator("td").allInnerTexts();
    expect(shown).toEqual(truth.checkpoints[0].tensors.int64.values);
  });

  test("two checkpoints show change by layer, and both sides of a tensor", async () => {
    const page = await opened([join(two, "untrained"), join(two, "run")]);
    await page.keyboard.press("4");
    await page.getByRole("button", { name: "Compare the values" }).click();
    const args = ["diff", "untrained/model.ckpt", "run", "--values"];
    const { values } = await expectSameAsCommand(page, args, { cwd: two });
    expect(await page.locator(".changes tbody tr").count()).toBe(values.scopes.length);
    expect(await page.locator(".bar i").count()).toBe(3);

    await page.getByRole("button", { name: "conv2d", exact: true }).click();
    const kernels = page.getByRole("treeitem").filter({ hasText: "kernel" });
    // The tree is narrowed a moment after it is shown.
    await poll(() => kernels.count()).toBe(1);
    await kernels.click();
    await paneRead(page);
    const outlines = await page
      .locator(".histogram path")
      .evaluateAll((all) => all.map((path) => path.getAttribute("d")));
    expect(new Set(outlines).size).toBe(2);
    const pictures = await page
      .locator("canvas")
      .evaluateAll((all) => all.map((canvas) => canvas.toDataURL()));
    expect(new Set(pictures).size).toBe(2);
  });

  test("a tensor whose data is absent says so", async () => {
    const page = await opened([join(two, "run/model.ckpt.index")]);
    await page.getByRole("treeitem").filter({ hasText: "kernel" }).first().click();
    expect(await page.locator(".pane [role=alert]").innerText()).toContain("data-00000-of-00001");
  });

  test("the treemap zooms into a scope and opens a tensor", async () => {
    const page = await fineTune();
    await page.keyboard.press("3");
    await page.getByRole("button", { name: /^classifier\/, / }).press("Enter");
    await page.getByRole("button", { name: "block_4/conv/kernel, 4.5 KiB, renamed" }).click();
    expect(await page.locator(".pane h2").innerText()).toBe("classifier/block_4/conv/kernel");
  });

  test.each([
    { colorScheme: "light", viewport: { width: 1360, height: 860 } },
    { colorScheme: "dark", viewport: { width: 1360, height: 860 } },
    { colorScheme: "light", viewport: { width: 360, height: 740 } },
  ])("axe finds nothing, $colorScheme at $viewport.width pixels", async (options) => {
    const page = await openViewer(options);
    await expectAccessible(page);
    await drop(page, join(root, "examples/fine-tune"));
    await expectAccessible(page);
    await page.keyboard.press("3");
    await page.locator(".tile").first().waitFor();
    await expectAccessible(page);
    await page.keyboard.press("2");
    await page.getByRole("treeitem").filter({ hasText: "block_1/conv/kernel" }).click();
    await paneRead(page);
    await expectAccessible(page);
    await page.keyboard.press("?");
    await settled(page);
    await expectAccessible(page);
  });
});
