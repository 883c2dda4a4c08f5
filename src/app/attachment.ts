import { encodingOf } from "../api/encoding.ts";
import { UsageError } from "../protocol/outcome.ts";
import type { Attachment } from "../protocol/page.ts";
import { imageTypeOf, MAX_IMAGE_BYTES } from "../tools/image-type.ts";

/** `name` is what an error calls it. */
export async function attachmentOf(name: string, bytes: Buffer): Promise<Attachment> {
  const mimeType = imageTypeOf(bytes);
  if (mimeType && bytes.length > MAX_IMAGE_BYTES)
    throw new UsageError(`${name} is over the limit of ${MAX_IMAGE_BYTES / 2 ** 20} MB for an image.`);
  if (mimeType) return { type: "image", name, mimeType, data: bytes.toString("base64") };
  const encoding = await encodingOf(bytes);
  if (!encoding) throw new UsageError(`${name} is neither text nor an image.`);
  return { type: "text", name, text: encoding.decode(bytes).replace(/^\ufeff/, "") };
}
