// Drives the viewer in the system's Chromium, for the tests and the benchmark.
import { readFileSync } from "node:fs";

export const viewerUrl = new URL("../../dist/viewer.html", import.meta.url).href;

/** Playwright's own waiting looks again only after as much as half a second. */
function until(page, selector) {
  return page.evaluate(
    (wanted) =>
      new Promise((resolve) => {
        const look = () => document.querySelector(wanted) && resolve(watcher.disconnect());
        const watcher = new MutationObserver(look);
        watcher.observe(document, { subtree: true, childList: true, attributes: true });
        look();
      }),
    selector,
  );
}

/** Drags real paths over the page as the desktop would, and returns the way to let go of them. */
export async function dragOver(page, paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  const send = (type, x = 200) =>
    session.send("Input.dispatchDragEvent", { type, x, y: 200, data });
  await send("dragEnter");
  await send("dragOver");
  await until(page, ".drop-veil");
  return async ({ outside } = {}) => {
    if (outside) await send("dragOver");
    await (outside ? send("dragOver", -10) : send("drop"));
    await session.detach();
    await until(page, "body:not(:has(.drop-veil))");
  };
}

/** Resolves when the worker has nothing left to answer. */
export function settled(page) {
  return until(page, 'main[aria-busy="false"]');
}

export async function drop(page, ...paths) {
  await (await dragOver(page, paths))();
  await settled(page);
}

/** Presses a button, and resolves to the download that it starts. */
export async function downloadBy(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  return download;
}

export async function downloaded(page, format) {
  const download = await downloadBy(page, `Download the report as ${format}`);
  return readFileSync(await download.path(), "utf8");
}
