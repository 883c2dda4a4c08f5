import { posix, win32 } from "node:path";
import { findProgram, type Host } from "../shell/program.ts";

export const BROWSER_ADVICE = 'Install Chrome, Edge or Chromium, or name one as "browserPath" in settings.json.';

function usualPlaces(host: Host): (string | undefined)[] {
  const { ProgramFiles, "ProgramFiles(x86)": olderFiles, LOCALAPPDATA, HOME = "/" } = host.env;
  if (host.platform === "darwin")
    return ["Google Chrome", "Microsoft Edge", "Chromium"].flatMap((name) =>
      ["/", HOME].map((root) => posix.join(root, `Applications/${name}.app/Contents/MacOS/${name}`)),
    );
  if (host.platform !== "win32")
    return ["google-chrome", "chromium", "chromium-browser", "microsoft-edge"].map((name) => findProgram(host, name));
  const programs = ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"];
  return programs.flatMap((path) =>
    [ProgramFiles, olderFiles, LOCALAPPDATA].map((root) => root && win32.join(root, path)),
  );
}

export function findBrowser(host: Host, setting: string | undefined): string {
  const path = (setting ? [setting] : usualPlaces(host)).find((place) => place && host.exists(place));
  if (path) return path;
  throw new Error(setting ? `There is no browser at ${setting}.` : "No browser was found.");
}
