import type { Option, Question } from "../../model/report.js";
import { codeLines } from "./finding.js";
import { indent, withPlace, wrap } from "./layout.js";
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

/** A question with its lettered options, after `lead` ("1. "). */
export function questionLines(question: Question, lead: string, style: Style, width: number): string[] {
  const margin = " ".repeat(lead.length);
  const room = width - margin.length;
  const options = question.options.flatMap((option) => optionLines(option, question.recommended, style, room));
  const id = wrap(question.id, "Id: ", room, "").map(style.dim);
  return [
    ...wrap(question.text, lead, width),
    ...indent(
      [
        ...indent(codeLines(question.reading ?? "", style, room - 2)),
        ...options,
        ...withPlace(id, question.file, question.line, style.dim, room),
      ],
      margin,
    ),
  ];
}
