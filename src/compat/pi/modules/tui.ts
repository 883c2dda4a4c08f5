/** The library takes 30 ms to start, and most extensions name it only in renderers. The bundler defers a `require`. */
export const library = (): object => require("@earendil-works/pi-tui") as object;
