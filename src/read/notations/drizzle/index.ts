import type { Notation } from "../notation.js";

const TABLE = /\bconst\s+\w+\s*=\s*(?:\w*Table|\w+\.table)\(\s*["'`]\w+["'`]\s*,\s*(?:\(\w*\)\s*=>\s*\()?\{/;
const ENUM = /\bconst\s+\w+\s*=\s*pgEnum\(/;

/** Tables defined with Drizzle, in TypeScript. */
export const drizzleSchemas: Notation = async (document) => {
  const code = document.unread("fence").filter(({ language }) => /^(?:ts|typescript|js|javascript|)$/.test(language));
  if (!code.some(({ body }) => TABLE.test(body.text))) return [];
  const fences = code.filter(({ body }) => TABLE.test(body.text) || ENUM.test(body.text));
  for (const fence of fences) document.markRead(fence);
  const { readDrizzle } = await import("./schema.js");
  return [readDrizzle(fences.map(({ body }) => body))];
};
