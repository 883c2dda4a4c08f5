import { win32 } from "node:path";

const DEVICE = /^(?:con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]|conin\$|conout\$) *(?:\.|$)/i;

/** Node would make a file of such a name, and most other programs could then neither open nor delete it. */
export function refuseOddName(path: string): void {
  for (const name of path.slice(win32.parse(path).root.length).split(win32.sep)) {
    if (DEVICE.test(name)) throw new Error(`Cannot write ${path}: on Windows, "${name}" names a device.`);
    // A colon would write to a hidden stream of another file.
    if (/[<>:"|?*]|[. ]$/.test(name))
      throw new Error(`Cannot write ${path}: on Windows, a name can't hold < > : " | ? * or end in a dot or a space.`);
  }
}
