/** One item of a comment, in ever fuller wordings. Lower ranks matter more. */
export interface Piece {
  readonly wordings: readonly { readonly rank: number; readonly text: string }[];
}

interface Fitted {
  /** A piece that was left out has no entry. */
  readonly texts: ReadonlyMap<Piece, string>;
  readonly shortened: number;
  readonly leftOut: number;
}

const SEPARATOR_LENGTH = 2;

/** Grants wordings in the order of their rank, each one where it still fits into `room` characters. */
export function fit(pieces: readonly Piece[], room: number): Fitted {
  const wishes = pieces
    .flatMap((piece) => piece.wordings.map((wording) => ({ piece, ...wording })))
    .sort((a, b) => a.rank - b.rank);
  const texts = new Map<Piece, string>();
  let left = room;
  for (const { piece, text } of wishes) {
    const cost = text.length - (texts.get(piece)?.length ?? -SEPARATOR_LENGTH);
    if (cost > left) continue;
    texts.set(piece, text);
    left -= cost;
  }
  const shortened = [...texts].filter(([piece, text]) => text !== piece.wordings.at(-1)?.text).length;
  return { texts, shortened, leftOut: pieces.length - texts.size };
}
