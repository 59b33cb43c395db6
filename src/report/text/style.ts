import picocolors from "picocolors";

export type Paint = (text: string) => string;

export type Style = Readonly<Record<"bold" | "dim" | "red" | "yellow" | "green" | "cyan", Paint>>;

export const PLAIN: Style = picocolors.createColors(false);

export const COLOURED: Style = picocolors.createColors(true);
