import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";

const findingsOf = async (text) => audit(await readDesign(text, "design.yaml")).findings;

test.each([
  ["{}", 1, 0],
  ["{}", 2, 1],
  ['{"draft:4": a}', 5, 0],
])("from %s, a scenario that names the new Redis key %i has %i unmet expectations", async (given, id, count) => {
  const findings = await findingsOf(`operations:
  start: |
    let id = uuid()
    redis SET draft:{id} a EX 600
  discard: |
    redis text = GET draft:{id}
    require text IS NOT NULL
    redis DEL draft:{id}
scenarios:
  a draft can be discarded:
    in_turn: true
    given: ${given}
    requests: [{start: {}}, {discard: {id: ${id}}}]
    expect: [ok, ok]
`);
  expect(findings.filter(({ rule }) => rule === "unmet-expectation")).toHaveLength(count);
});

test("a loop that looks again is not said to have moved a row out of the state that it first saw", async () => {
  const findings = await findingsOf(`entities:
  vans:
    fields: {id: int primary key, status: text not null, round: int not null default 0}
    lifecycle: {initial: idle, transitions: [idle -> out, out -> idle]}
operations:
  send:
    client_retries: false
    steps: |
      let round = 0
      let van = 9
      while round < 2 AND van <> 1:
        let round = round + 1
        SELECT id AS van FROM vans WHERE status = 'idle' ORDER BY id LIMIT 1
      require van = 1
      UPDATE vans SET status = 'out', round = :round WHERE id = 1 AND status = 'idle'
      require rows = 1
  park:
    client_retries: false
    steps: UPDATE vans SET status = 'idle' WHERE id = 1 AND status = 'out'
scenarios:
  a van comes back meanwhile:
    given: {vans: [{id: 1, status: out}, {id: 2, status: idle}]}
    requests: [{send: {}}, {park: {}}]
`);
  expect(findings.map(({ rule }) => rule)).not.toContain("conflicting-transition");
});
