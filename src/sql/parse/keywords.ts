export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Never a column's name unless quoted. Drafts use `user`, `key` or `limit` freely, so those are not here. */
export const NEVER_A_VALUE = wordSet(`select from where and or not then when else as on join having union intersect
  except in is between like ilike set into returning for distinct using insert update delete`);

/** Ends a table or a selected value, and so is not its alias. */
export const NEVER_AN_ALIAS = new Set([
  ...NEVER_A_VALUE,
  ...wordSet(`group order limit offset fetch inner left right full cross natural straight_join lock window values value
    default do force use ignore tablesample partition with begin commit rollback`),
]);

/** Printed in quotes, because this parser or one of the databases would take it for a keyword. */
export const NEEDS_QUOTES = new Set([
  ...NEVER_A_VALUE,
  ...wordSet(`all any array asc both by case cast check column constraint create cross current_date current_time
    current_timestamp current_user default desc do end exists false fetch foreign full grant group inner interval
    lateral leading left limit localtime localtimestamp natural null offset only order primary references right some
    table to trailing true unique values window with`),
]);

export const NEEDS_QUOTES_IN = {
  postgres: wordSet("user"),
  mysql: wordSet("key keys index lock rank read release match range condition change usage groups rows row use ignore"),
} as const;
