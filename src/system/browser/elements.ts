import { getMimeType } from "hono/utils/mime";
import type { ElementHandle, Frame, Locator, Page } from "playwright-core";
import type { PageElement } from "../../api/browser.ts";

const REF = /^\[?(?:ref[=:] ?)?((?:f\d+)?e\d+)\]?$|\[ref=(\w+)\]/;
/** How long an element gets to become visible, enabled and still. */
const READY = { timeout: 5000 };

function candidates(page: Page, target: string): Locator[] {
  const [, bare, quoted] = REF.exec(target) ?? [];
  if (bare ?? quoted) return [page.locator(`aria-ref=${bare ?? quoted}`)];
  const named = [true, false].flatMap((exact) => [
    page.getByRole("button", { name: target, exact }),
    page.getByRole("link", { name: target, exact }),
    page.getByLabel(target, { exact }),
    page.getByPlaceholder(target, { exact }),
    page.getByText(target, { exact }),
  ]);
  return [...named.slice(0, 5), page.locator(`css=${target}`), ...named.slice(5)];
}

async function firstOf(locators: Locator[]): Promise<ElementHandle | undefined> {
  for (const locator of locators) {
    const [handle] = await locator
      .first()
      .elementHandles()
      .catch(() => []);
    if (handle) return handle;
  }
  return undefined;
}

async function focusedIn(frame: Frame): Promise<ElementHandle | undefined> {
  for (const child of frame.childFrames()) {
    const owner = await child.frameElement();
    if (await owner.evaluate((node) => node === node.ownerDocument?.activeElement)) return focusedIn(child);
  }
  return firstOf([frame.locator(":focus"), frame.locator(":root")]);
}

/** A frame with no address of its own has its parent's origin. */
function originOf(frame: Frame | null): string {
  const origin = frame && URL.canParse(frame.url()) ? new URL(frame.url()).origin : "null";
  return origin === "null" && frame ? originOf(frame.parentFrame()) : origin;
}

async function upload(page: Page, handle: ElementHandle, name: string, buffer: Buffer): Promise<void> {
  const file = { name, buffer, mimeType: getMimeType(name)?.split(";")[0] ?? "application/octet-stream" };
  if (await handle.evaluate((node) => "type" in node && node.type === "file")) return handle.setInputFiles(file, READY);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser", READY), handle.click(READY)]);
  if ((await chooser.element().ownerFrame()) !== (await handle.ownerFrame()))
    throw new Error("Another frame asked for the file.");
  await chooser.setFiles(file, READY);
}

export async function findElement(page: Page, target: string | undefined): Promise<PageElement | undefined> {
  const handle = await (target ? firstOf(candidates(page, target.trim())) : focusedIn(page.mainFrame()));
  if (!handle) return undefined;
  // A navigation that follows may wait for an approval, which takes longer than any timeout.
  const atOnce = { ...READY, noWaitAfter: true };
  return {
    origin: originOf(await handle.ownerFrame()),
    click: () => handle.click(atOnce),
    fill: (text) => handle.fill(text, READY),
    press: (key) => handle.press(key, atOnce),
    select: (option) => handle.selectOption(option, READY).then(() => {}),
    upload: (name, bytes) => upload(page, handle, name, bytes),
  };
}
