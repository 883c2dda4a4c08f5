#!/usr/bin/env node
import { join } from "node:path";
import { cairnHome } from "../config/home.ts";
import { cacheCode } from "./code-cache.ts";

cacheCode(module, join(cairnHome(), "cache", "code"));

void import("./main.ts").then(({ main }) => main(process.argv.slice(2)));
