import { expect, it } from "vitest";
import { refusalsIn } from "../../../src/analysis/refusals.js";
import { replay } from "../../../src/integrations/databases/replay/replay.js";
import { Server } from "../../../src/integrations/databases/scratch/server.js";
import { isGenerated } from "../../../src/simulate/generated.js";
import { racesIn } from "../../integrations/databases/races.js";
import { describeLive } from "../../live-servers.js";
import { designOf, SITUATIONS } from "./situations.js";

it.for(SITUATIONS)("$database: $name", async (situation) => {
  const design = await designOf(situation);
  const shown = (value) => (isGenerated(value) || String(value).startsWith("[") ? "*" : value);
  const endsOf = ({ name }) =>
    racesIn(design).map(({ trail }) =>
      trail.world.database.committed
        .rows(name)
        .map(({ values }) => Object.values(values).map(shown).join(" "))
        .join(", "),
    );
  expect([design.unread, refusalsIn(design)]).toEqual([[], []]);
  expect([...new Set(endsOf(design.entities.at(-1)))].sort()).toEqual(situation.ends);
  if (situation.first) expect([...new Set(endsOf(design.entities[0]))]).toEqual(situation.first);
});

describeLive("replay", (dialect, url) => {
  const server = async () => new Server(url, dialect);

  it.for(SITUATIONS.filter(({ database }) => database === dialect))(
    "gives the model's answers with $name",
    async (situation) => {
      const design = await designOf(situation);
      for (const { race } of racesIn(design)) {
        const { race: trial } = await replay(design, { rule: "", race, fixes: [] }, server);
        expect(trial.observed ?? trial).toEqual(trial.predicted);
      }
    },
  );

  it("skips a finding whose table it cannot build whole, and says why", async () => {
    const [{ steps, given, params }] = SITUATIONS;
    const schema = "CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL, CHECK (is_sane(balance)))";
    const design = await designOf({ database: dialect, schema, steps, given, params });
    const { race } = await replay(design, { rule: "", race: racesIn(design)[0].race, fixes: [] }, server);
    expect(race.reason).toMatch(/accounts cannot be built whole.*is_sane/);
  });
});
