import * as keys from "@earendil-works/pi-tui/dist/keys.js";

/**
 * Searched in this order. The whole library takes 30 ms to start, and most extensions name it only in renderers,
 * or for a shortcut's key. The bundler defers a `require`.
 */
export const PARTS = [(): object => keys, (): object => require("@earendil-works/pi-tui") as object];
