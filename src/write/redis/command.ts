import { piecesOf } from "../../model/redis/arguments.js";
import type { RedisCommand } from "../../model/redis/commands.js";
import type { Dialect, Expr } from "../../model/sql.js";
import { bare } from "../../sql/build.js";
import { printStepExpr } from "../../sql/print/index.js";
import { mapExpr } from "../../sql/walk.js";

const NEEDS_QUOTES = /[\s"'{};]|^(?:[:#]|--|\/\/|$)|:$|\(\)$|\/\*/;

/** A word as Redis's own command line takes it. */
function quotedWord(text: string, plain = text): string {
  return NEEDS_QUOTES.test(plain) ? `"${text.replace(/["\\]/g, "\\$&")}"` : text;
}

function printArgument(arg: Expr, dialect: Dialect): string {
  const pieces = piecesOf(arg);
  const textOf = (piece: Expr): string | undefined =>
    piece.kind === "literal" && piece.value !== null && typeof piece.value !== "boolean"
      ? String(piece.value)
      : undefined;
  const holeOf = (piece: Expr): string =>
    piece.kind === "variable"
      ? piece.name
      : printStepExpr(
          mapExpr(piece, (part) => (part.kind === "variable" && !("query" in piece) ? bare(part.name) : part)),
          dialect,
        );
  return quotedWord(
    pieces.map((piece) => textOf(piece) ?? `{${holeOf(piece)}}`).join(""),
    pieces.map((piece) => textOf(piece) ?? "x").join(""),
  );
}

/** Without `redis` and the answer's name. */
function printCommand({ name, args }: RedisCommand, dialect: Dialect): string {
  return [name, ...args.map((arg) => printArgument(arg, dialect))].join(" ");
}

export function printRedisStep(command: RedisCommand, dialect: Dialect): string {
  return `redis ${command.result === undefined ? "" : `${command.result} = `}${printCommand(command, dialect)}`;
}
