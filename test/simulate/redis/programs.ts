import fc from "fast-check";

/** Generated steps for several connections, over few keys of one type, so that they meet often. */

const WORDS = {
  v: ["1", "2", "-3", "10", "x", "y", "1.5"],
  m: ["a", "b", "c", "10", "9"],
  f: ["f", "g", "h"],
  n: ["-2", "-1", "0", "1", "2", "5"],
  p: ["0", "1", "2"],
  s: ["1", "2", "2.5", "-1"],
  b: ["-inf", "+inf", "1", "(1", "2", "(2.5"],
  t: ["100", "5000"],
  e: ["LEFT", "RIGHT"],
  // Far ahead, and long ago.
  at: ["2400000000", "1"],
};

const ANY_TYPE = `DEL $k | DEL $k $k | UNLINK $k | EXISTS $k $k | TTL $k | PTTL $k | EXPIRE $k $t | EXPIRE $k $t NX
  | EXPIRE $k $t XX | EXPIRE $k 0 | EXPIRE $k 1000 GT | EXPIRE $k 2000 LT | PEXPIRE $k $t000 | EXPIREAT $k $at
  | PEXPIREAT $k $at000 | PERSIST $k`;

const FORMS = {
  string: `GET $k | MGET $k $k | SET $k $v | SET $k $v NX | SET $k $v XX | SET $k $v NX EX $t | SET $k $v PX $t000
    | SET $k $v KEEPTTL | SET $k $v GET | SET $k $v NX GET | SET $k $v EXAT $at | SETEX $k $t $v | PSETEX $k $t000 $v
    | SETNX $k $v | GETSET $k $v | GETDEL $k | GETEX $k | GETEX $k EX $t | GETEX $k PERSIST | MSET $k $v $k $v
    | MSETNX $k $v $k $v | INCR $k | DECR $k | INCRBY $k $n | DECRBY $k $n | INCRBYFLOAT $k $s | RENAME $k $k | RENAMENX $k $k`,
  hash: `HLEN $k | HGET $k $f | HMGET $k $f $f | HEXISTS $k $f | HGETALL $k | HKEYS $k | HVALS $k | HSET $k $f $v
    | HSET $k $f $v $f $v | HMSET $k $f $v | HSETNX $k $f $v | HINCRBY $k $f $n | HINCRBYFLOAT $k $f $s | HDEL $k $f $f`,
  set: `SCARD $k | SISMEMBER $k $m | SMEMBERS $k | SRANDMEMBER $k | SADD $k $m | SADD $k $m $m $m | SREM $k $m $m | SPOP $k
    | SPOP $k $p | SMOVE $k $k $m | RENAME $k $k`,
  sorted: `ZCARD $k | ZADD $k $s $m | ZADD $k $s $m $s $m $s $m | ZADD $k NX $s $m | ZADD $k XX CH $s $m | ZADD $k GT CH $s $m
    | ZADD $k LT $s $m | ZSCORE $k $m | ZRANK $k $m | ZREVRANK $k $m | ZCOUNT $k $b $b | ZRANGE $k $n $n
    | ZRANGE $k 0 -1 REV WITHSCORES | ZRANGE $k $b $b BYSCORE LIMIT $p $n | ZRANGE $k $b $b BYSCORE REV | ZREVRANGE $k $n $n
    | ZRANGEBYSCORE $k $b $b WITHSCORES | ZRANGEBYSCORE $k -inf $b LIMIT $p $n | ZREVRANGEBYSCORE $k $b $b | ZINCRBY $k $n $m
    | ZREM $k $m $m | ZREMRANGEBYSCORE $k $b $b | ZREMRANGEBYRANK $k $n $n | ZPOPMIN $k | ZPOPMAX $k $p | BZPOPMIN $k $k 1
    | BZPOPMAX $k 1`,
  list: `LLEN $k | LPUSH $k $m | RPUSH $k $m $m $m | LPUSH $k $m $m | LINDEX $k $n | LRANGE $k $n $n | LPOS $k $m | LSET $k $n $m
    | LPOP $k | RPOP $k | LPOP $k $p | BLPOP $k $k 1 | BRPOP $k 1 | LREM $k $n $m | LTRIM $k $n $n | RPOPLPUSH $k $k
    | BRPOPLPUSH $k $k 1 | LMOVE $k $k $e $e | BLMOVE $k $k $e $e 1 | RENAME $k $k`,
};
/** A field that is worked out keeps a whole hash in one resource. */
FORMS.openHash = `${FORMS.hash} | HSET $k {1 + 1} $v | RENAME $k $k`;

function filled(form, words) {
  const pieces = form.trim().split(/\$(at|[a-z])/);
  const parts = pieces.map((piece, at) => (at % 2 ? fc.constantFrom(...words[piece]) : fc.constant(piece)));
  return fc.tuple(...parts).map((all) => `redis ${all.join("")}`);
}

function connectionOf(forms) {
  const words = { ...WORDS, k: ["one", "key:{1 + 0}", "key:2"] };
  const oneOf = (some) => fc.oneof(...some.split("|").map((form) => filled(form, words)));
  const command = fc.oneof({ arbitrary: oneOf(forms), weight: 3 }, oneOf(ANY_TYPE));
  const few = fc.array(command, { maxLength: 3 });
  const caught = (line) => ["try:", `  ${line}`, "catch:", "  pass"];
  const transaction = fc
    .tuple(filled("WATCH $k", words), few, few, fc.constantFrom("EXEC", "EXEC", "EXEC", "DISCARD"))
    .map(([watch, reads, writes, end]) => [watch, ...reads.flatMap(caught), "redis MULTI", ...writes, `redis ${end}`]);
  const part = fc.oneof(
    { arbitrary: command.map(caught), weight: 12 },
    { arbitrary: transaction, weight: 3 },
    oneOf("UNWATCH | WATCH $k $k").map((line) => [line]),
  );
  // Each key gets its type even where only commands for any type are drawn.
  const typing = words.k.map((key) => `redis ${forms.split(" ")[0]} ${key}`);
  return fc.array(part, { minLength: 6, maxLength: 14 }).map((parts) => [...parts.flat(), ...typing]);
}

export const programs = fc.oneof(
  ...Object.values(FORMS).map((forms) =>
    fc.record({
      connections: fc.tuple(connectionOf(forms), connectionOf(forms), connectionOf(forms)),
      schedule: fc.array(fc.nat(2), { minLength: 40, maxLength: 60 }),
      picks: fc.array(fc.nat(3), { minLength: 60, maxLength: 60 }),
    }),
  ),
);
