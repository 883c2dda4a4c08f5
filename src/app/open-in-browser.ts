/** It fails in silence, as on a machine with no screen, so show the address too. */
export function openInBrowser(url: string): void {
  import("open").then(async ({ default: open }) => (await open(url)).on("error", () => {})).catch(() => {});
}
