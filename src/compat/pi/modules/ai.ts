import { Type } from "typebox";

export { Type };

export function StringEnum(values: readonly string[], options?: object): object {
  return Type.Unsafe({ type: "string", enum: values, ...options });
}
