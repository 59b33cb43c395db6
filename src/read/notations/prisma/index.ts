import type { Notation } from "../notation.js";
import { isPlain } from "../tags.js";

const MODEL = /^[ \t]*model \w+ \{[^{}]*@(?:id|relation|default|unique)\b/m;

/** Prisma schemas, in a fence tagged so or one that plainly holds a model. */
export const prismaSchemas: Notation = async (document) => {
  const fences = document
    .unread("fence")
    .filter(
      (fence) =>
        fence.language === "prisma" ||
        ((isPlain(fence) || /^(?:ts|typescript|js|graphql|sql)$/.test(fence.language)) && MODEL.test(fence.body.text)),
    );
  if (fences.length === 0) return [];
  for (const fence of fences) document.markRead(fence);
  const { readPrisma } = await import("./schema.js");
  return [readPrisma(fences.map((fence) => fence.body))];
};
