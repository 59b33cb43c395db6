import { expect, test } from "vitest";
import { Conflicts } from "../../src/analysis/access/conflicts.js";
import { tablesSplitByTopic } from "../../src/analysis/access/poll-topics.js";
import { designOf } from "../checks/auditing.js";

const schema = "CREATE TABLE outbox (id serial PRIMARY KEY, topic text NOT NULL DEFAULT 'mail', sent boolean);";
const relayOf = (topic, body = "UPDATE outbox SET sent = true WHERE id = :id") => ({
  trigger: "poll",
  steps: `for SELECT id FROM outbox WHERE topic = '${topic}' AND sent IS NULL:\n  ${body}`,
});
const adding = (topic) => `INSERT INTO outbox (topic) VALUES (${topic})`;

test.each([
  ["a row of another topic", adding("'push'"), false, true],
  ["the relay of another topic", relayOf("push"), false, true],
  ["a row of its topic", adding("'mail'"), true, false],
  ["a row whose topic differs in case alone", adding("'Mail'"), true, false],
  ["a row of any topic", adding(":topic"), true, false],
  ["a row whose topic is the default", "INSERT INTO outbox (sent) VALUES (NULL)", true, false],
  ["rows of both topics", `${adding("'push'")}\n${adding("'mail'")}`, true, false],
  ["a row that is moved to its topic", "UPDATE outbox SET topic = 'mail' WHERE topic = 'push'", true, false],
  ["a relay that hands rows over", relayOf("push", "UPDATE outbox SET topic = 'mail' WHERE id = :id"), true, false],
  ["a relay that releases another row", relayOf("push", "UPDATE outbox SET sent = NULL WHERE id = :next"), true, false],
  ["any row that is put back", "UPDATE outbox SET sent = NULL WHERE id = :id", true, false],
  ["any row that is deleted", "DELETE FROM outbox WHERE id = :id", false, false],
])("a relay of one topic and %s", async (_, writer, isSetOff, isApart) => {
  const design = await designOf({ schema, operations: { relay: relayOf("mail"), writer } });
  const [relay, other] = design.operations;
  expect(new Conflicts(design).downstreamOf(other).includes(relay)).toBe(isSetOff);
  expect(tablesSplitByTopic(relay, other, design)).toEqual(isApart ? ["outbox"] : []);
});

test("a relay that waits for other topics gets work from them", async () => {
  const relay = relayOf("mail", "require NOT EXISTS (SELECT 1 FROM outbox WHERE topic = 'push')");
  const design = await designOf({ schema, operations: { relay, writer: "DELETE FROM outbox WHERE id = :id" } });
  expect(new Conflicts(design).downstreamOf(design.operations[1])).toEqual([design.operations[0]]);
});
