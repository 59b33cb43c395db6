import type { Question } from "../../model/report.js";
import { exhibitLines } from "./exhibit.js";
import { indent, WIDTH, withPlace, wrap } from "./layout.js";
import type { Style } from "./style.js";

/** A question with its lettered options, after `lead` ("1. "). Its exhibit is shown only when asked for. */
export function questionLines(
  question: Question,
  style: Style,
  { lead = "", withExhibit = false, width = WIDTH } = {},
): string[] {
  const margin = " ".repeat(Math.max(2, lead.length));
  const room = width - margin.length;
  const options = question.options.flatMap(({ key, label, tradeOff }) => {
    const recommended = key === question.recommended;
    return [
      ...wrap(recommended ? `${label} (recommended)` : label, `${key}) `, room).map(recommended ? style.green : String),
      ...(tradeOff ? wrap(tradeOff, "   ", room).map(style.dim) : []),
    ];
  });
  const exhibit = withExhibit && question.exhibit ? exhibitLines(question.exhibit, style, room) : [];
  const id = wrap(question.id, "Id: ", room, "").map(style.dim);
  return [
    ...wrap(question.text, lead, width),
    ...indent([...exhibit, ...options, ...withPlace(id, question.file, question.line, style.dim, room)], margin),
  ];
}
