// pi's helpers for a tool's output. Cairn cuts a result to the window afterwards in any case.

export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;

interface Limits {
  maxLines?: number;
  maxBytes?: number;
}

/** Keeps whole lines. `fromEnd` turns a list so that the end to keep comes first, and back again. */
function truncator(fromEnd: (lines: string[]) => string[]): (text: string, limits?: Limits) => object {
  return (text, { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = {}) => {
    const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
    let bytes = -1;
    const fitting = fromEnd(lines).filter((line) => (bytes += Buffer.byteLength(line) + 1) <= maxBytes);
    const kept = fitting.slice(0, maxLines);
    const truncated = kept.length < lines.length;
    const content = truncated ? fromEnd(kept).join("\n") : text;
    return {
      content,
      truncated,
      truncatedBy: truncated ? (kept.length === maxLines ? "lines" : "bytes") : null,
      totalLines: lines.length,
      totalBytes: Buffer.byteLength(text),
      outputLines: kept.length,
      outputBytes: Buffer.byteLength(content),
      lastLinePartial: false,
      firstLineExceedsLimit: truncated && kept.length === 0,
      maxLines,
      maxBytes,
    };
  };
}

export const truncateHead = truncator((lines) => lines);
export const truncateTail = truncator((lines) => lines.toReversed());

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)}KB` : `${(bytes / 2 ** 20).toFixed(1)}MB`;
}
