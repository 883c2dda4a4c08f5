import type { LoadDriver } from "../features/browser/index.ts";
import { proxyFor } from "../models/proxy.ts";
import { createDriver } from "../system/browser/driver.ts";

/** The browser goes out through the same proxy as requests to models. */
export const loadDriver: LoadDriver = async ({ env, settings }) =>
  createDriver({
    home: env.home,
    browserPath: settings.browserPath,
    upstream: (url) => proxyFor(url, settings.httpProxy),
  });
