/** "1 row", "12,000 rows". */
export function counted(count: number, one: string, many = `${one}s`): string {
  // Not toLocaleString, whose first call loads locale data and slows every start.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;
}

/** "a", "a and b", "a, b and c". */
export function conjoined(parts: readonly string[], conjunction: "and" | "or" = "and"): string {
  return parts.length < 2 ? parts.join("") : `${parts.slice(0, -1).join(", ")} ${conjunction} ${parts.at(-1)}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
