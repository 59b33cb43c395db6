import type { Option, Question } from "../../model/report.js";
import { exhibitLines } from "./exhibit.js";
import { indent, WIDTH, withPlace, wrap } from "./layout.js";
import type { Style } from "./style.js";

/** One lettered option with its trade-off. `recommended` is the key of the one to prefer. */
export function optionLines(
  { key, label, tradeOff }: Option,
  recommended: string | undefined,
  style: Style,
  width: number,
): string[] {
  const isBest = key === recommended;
  return [
    ...wrap(isBest ? `${label} (recommended)` : label, `${key}) `, width).map(isBest ? style.green : String),
    ...(tradeOff ? wrap(tradeOff, "   ", width).map(style.dim) : []),
  ];
}

/** A question with its lettered options, after `lead` ("1. "). Its exhibit is shown only when asked for. */
export function questionLines(
  question: Question,
  style: Style,
  { lead = "", withExhibit = false, width = WIDTH } = {},
): string[] {
  const margin = " ".repeat(Math.max(2, lead.length));
  const room = width - margin.length;
  const options = question.options.flatMap((option) => optionLines(option, question.recommended, style, room));
  const exhibit = withExhibit && question.exhibit ? exhibitLines(question.exhibit, style, room) : [];
  const id = wrap(question.id, "Id: ", room, "").map(style.dim);
  return [
    ...wrap(question.text, lead, width),
    ...indent([...exhibit, ...options, ...withPlace(id, question.file, question.line, style.dim, room)], margin),
  ];
}
