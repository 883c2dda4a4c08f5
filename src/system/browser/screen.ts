// What the user sees of a page, and does to it.
import type { Page } from "playwright-core";
import type { Gesture, Picture } from "../../protocol/panels.ts";

export const VIEWPORT = { width: 1024, height: 768 };
const QUALITY = 70;
const UNWATCHED_MS = 3000;

/** Never repeats in a process, so a picture of another window is never taken for one that was seen. */
let serial = 0;

const pictureOf = (bytes: Buffer): Picture => ({ data: bytes.toString("base64"), mimeType: "image/jpeg" });

export const screenshot = async (page: Page): Promise<Picture> =>
  pictureOf(await page.screenshot({ type: "jpeg", quality: QUALITY, caret: "initial", timeout: 10_000 }));

export class Screencast {
  #page: Page | undefined;
  #latest: { bytes: Buffer; serial: number } | undefined;
  #idle: NodeJS.Timeout | undefined;

  async watch(page: Page): Promise<(Picture & { serial: number }) | undefined> {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#stop(), UNWATCHED_MS).unref();
    if (page !== this.#page) {
      this.#stop();
      this.#page = page;
      const onFrame = ({ data }: { data: Buffer }): void => void (this.#latest = { bytes: data, serial: ++serial });
      page.screencast.start({ onFrame, size: VIEWPORT, quality: QUALITY }).catch(() => this.#stop());
    }
    return this.#latest && { ...pictureOf(this.#latest.bytes), serial: this.#latest.serial };
  }

  #stop(): void {
    this.#page?.screencast.stop().catch(() => {});
    this.#page = this.#latest = undefined;
  }
}

export async function perform({ mouse, keyboard }: Page, gesture: Gesture): Promise<void> {
  if (gesture.kind === "key") return keyboard.press(gesture.key);
  if (gesture.kind === "text")
    return gesture.text.length === 1 ? keyboard.type(gesture.text) : keyboard.insertText(gesture.text);
  await mouse.move(gesture.x * VIEWPORT.width, gesture.y * VIEWPORT.height);
  if (gesture.kind === "scroll") await mouse.wheel(0, gesture.by);
  else if (gesture.kind !== "move") await mouse[gesture.kind]();
}
