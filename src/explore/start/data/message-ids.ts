import { memoised } from "../../../model/collections.js";
import { unreadIdSlot } from "../../../simulate/program/liveness.js";
import type { Program } from "../../../simulate/program/types.js";
import type { World } from "../../../simulate/world.js";

const textOf = memoised(({ database: { committed }, cells, effects }: World): string =>
  JSON.stringify([
    committed.tables().map((table) => committed.rows(table).map(({ values }) => values)),
    [...cells.values()],
    effects,
  ]),
);

/** The id of the message from outside in this seat. One that the data remembers would be taken for a redelivery. */
export function outsideMessageId(world: World, consumer: Program, seat = 0): string {
  const isRead = consumer.slots.has("message_id") && unreadIdSlot(consumer) === undefined;
  let id = `message-${seat + 1}`;
  for (let round = 2; isRead && textOf(world).includes(id); round++) id = `message-${seat + 1}.${round}`;
  return id;
}
