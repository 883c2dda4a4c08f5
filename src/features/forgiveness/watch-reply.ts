// Every reply passes through here, so plain text costs one search and loads nothing.
import { lazy } from "../../api/lazy.ts";
import type { ModelRequest, ReplyPart, ReplyStream } from "../../api/model.ts";
import type { MarkupParser } from "./markup.ts";
import { type Runaway, RunawayWatch } from "./runaway.ts";

export interface NativeCall {
  name: string;
  json: string;
}

/** What a reply has held so far. */
export interface Written {
  native: NativeCall[];
  /** The pieces of the open text block, until there is a parser to keep it. */
  shown: string[];
  parser?: MarkupParser;
  hasThought: boolean;
}

const mender = lazy(() => import("./mend-reply.ts"));

const MARKUP = /[<[{`~&]/;
/** Space may come before a call, and gpt-oss may start one with `to=`. */
const UNCLEAR_START = /^\s*(?:t|to|to=[^]*)?$/;

/** Empty unless the parts are all text with no sign of markup. */
function plainTextOf(parts: ReplyPart[]): string {
  const text = parts.every((part) => part.type === "text") ? parts.map((part) => part.text).join("") : "";
  return MARKUP.test(text) ? "" : text;
}

function isStrict({ json }: NativeCall): boolean {
  try {
    return json === "" || typeof JSON.parse(json) === "object";
  } catch {
    return false;
  }
}

async function ending(written: Written, reason: "stop" | "length", runaway?: Runaway): Promise<ReplyPart[]> {
  const isClean = reason === "stop" && !written.parser && written.native.every(isStrict);
  if (isClean) return [{ type: "finish", reason }];
  const sloppy = written.native.filter((call) => !isStrict(call));
  // A reply that ended by itself was no runaway, however it looked.
  return (await mender()).lastParts(written, sloppy, reason, reason === "stop" ? undefined : runaway);
}

export async function* watchReply(stream: ReplyStream, request: ModelRequest): ReplyStream {
  const written: Written = { native: [], shown: [], hasThought: false };
  const watch = new RunawayWatch(request);
  let isFinished = false;

  /** Returns whether the part can be passed on as it is. */
  function takeNote(part: ReplyPart): boolean {
    const { native, shown, parser } = written;
    switch (part.type) {
      case "text":
        watch.add(part.text, parser?.channel ?? "text");
        if (parser || MARKUP.test(part.text) || (shown.length === 0 && UNCLEAR_START.test(part.text))) return false;
        shown.push(part.text);
        return true;
      case "arguments":
        watch.add(part.json, "literal");
        if (native[part.call]) native[part.call]!.json += part.json;
        return true;
      case "thinking":
        watch.add(part.text, "thinking");
        written.hasThought = true;
        break;
      case "call":
        native[part.call] = { name: part.name, json: "" };
        break;
      default:
        return part.type !== "finish";
    }
    shown.length = 0;
    parser?.interrupt(part.type);
    return true;
  }

  async function sorted(parts: ReplyPart[]): Promise<ReplyPart[]> {
    let passed: ReplyPart[] = [];
    for (const part of parts) {
      if (takeNote(part)) passed.push(part);
      else if (part.type === "finish") {
        passed = passed.concat(await ending(written, part.reason, watch.found));
        isFinished = true;
      } else if (part.type === "text") {
        written.parser ??= new (await mender()).MarkupParser(request, written.shown.join(""), written.hasThought);
        const released = written.parser.push(part.text);
        // Empty text tells the kernel that the model has begun.
        passed.push(...(released.length > 0 ? released : [{ ...part, text: "" }]));
      }
    }
    return passed;
  }

  for await (const parts of stream) {
    // The middle of a plain reply is taken a network read at a time.
    const text = written.parser || written.shown.length === 0 ? "" : plainTextOf(parts);
    if (text) takeNote({ type: "text", text });
    yield text ? parts : await sorted(parts);
    const mustEnd = watch.found !== undefined || written.parser?.isEcho;
    if (mustEnd && !isFinished) return yield await ending(written, "length", watch.found);
  }
}
