import * as keys from "@earendil-works/pi-tui/dist/keys.js";

/** It takes 30 ms to start, and most extensions use it only in renderers. The bundler defers a `require`. */
const library = (): object => require("@earendil-works/pi-tui") as object;

const COMPONENTS = `Box CancellableLoader Container Editor HStack Image Input Loader Markdown MouseRegion ScrollView
  SelectList SettingsList Spacer Text TruncatedText VStack`.split(/\s+/);

/** Can be extended without loading the library, which waits for the first instance. */
function deferredClass(name: string): object {
  return function Deferred(...args: unknown[]): unknown {
    const Real = Reflect.get(library(), name) as new (...args: unknown[]) => object;
    Object.setPrototypeOf(Deferred.prototype, Real.prototype);
    return Reflect.construct(Real, args, new.target);
  };
}

const components = Object.fromEntries(COMPONENTS.map((name) => [name, deferredClass(name)]));

/** Searched in this order. */
export const PARTS = [(): object => keys, (): object => components, library];
