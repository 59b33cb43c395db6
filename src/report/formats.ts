export const FORMAT_NAMES = ["text", "json"] as const;
