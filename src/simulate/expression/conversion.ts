import type { ValueKind } from "../../model/entity.js";
import { UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import { parseDuration } from "../../read/duration.js";
import { isIntervalType } from "../../sql/parse/types.js";
import { isGenerated } from "../generated.js";
import { booleanOf, numberOf, roundTo } from "./values.js";

export type Conversion = (value: Value) => Value;

const SCALE = /^(?:numeric|dec\w*)\s*\(\s*\d+\s*(?:,\s*(\d\d?)\s*)?\)/i;

/** The places that `numeric(10, 2)` keeps; undefined for a type that does not round. */
export function scaleOf(type: string): number | undefined {
  const match = SCALE.exec(type);
  return match ? Number(match[1] ?? 0) : undefined;
}

function numeric(change: (number: number) => Value): Conversion {
  return (value) => {
    const number = numberOf(value);
    return number === undefined ? value : change(number);
  };
}

/** What storing or casting does to a value. One that does not fit the type is left as it is. */
export function conversionTo(kind: ValueKind, type: string): Conversion {
  if (isIntervalType(type)) return (value) => (typeof value === "string" ? (parseDuration(value) ?? value) : value);
  switch (kind) {
    case "integer":
      return numeric((number) => (Number.isInteger(number) ? number : roundTo(number, 0)));
    case "decimal": {
      const scale = scaleOf(type);
      return numeric((number) => (scale === undefined ? number : roundTo(number, scale)));
    }
    case "time":
      return numeric((number) => (/^date$/i.test(type) ? number - (number % UNIT_MILLISECONDS.day) : number));
    case "boolean":
      return (value) => booleanOf(value) ?? value;
    case "text":
      return (value) => (value === null || isGenerated(value) ? value : String(value));
    default:
      return (value) => value;
  }
}
