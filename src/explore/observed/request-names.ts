const LETTERS = 26;

/** Requests are named A, B, C... in their order. */
export function seatName(seat: number): string {
  const letter = String.fromCharCode("A".charCodeAt(0) + (seat % LETTERS));
  return seat < LETTERS ? letter : `${letter}${Math.floor(seat / LETTERS) + 1}`;
}
