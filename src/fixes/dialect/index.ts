import { statementsOf } from "../../analysis/access/of-tables.js";
import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { engineOf, enginesOf } from "../../model/engines/index.js";
import type { Dialect } from "../../model/sql.js";
import { engineOfStatement, sentBy } from "../../sql/stores.js";
import { forMysql } from "../editing/mysql.js";
import { type Flaw, racersOf } from "../flaw.js";
import type { Technique } from "../technique.js";
import { dynamodb } from "./dynamodb/terms.js";
import { mongodb } from "./mongodb/terms.js";
import { sqlite } from "./sqlite/terms.js";
import type { Terms } from "./terms.js";

const TERMS: Readonly<Record<Dialect, Terms>> = {
  postgres: { instead: new Map(), adapt: (_, edit) => edit },
  mysql: { instead: new Map(), adapt: forMysql },
  sqlite,
  dynamodb,
  mongodb,
};

function engineOfFlaw({ site }: Flaw, design: Design): Dialect {
  if (site.entity || !design.stores) return engineOf(design, site.entity);
  const pointed = [site.check, site.step].flatMap((step) => (step ? sentBy(step) : []));
  const [statement] = [
    ...pointed,
    ...racersOf(site)
      .flatMap(statementsOf)
      .map((use) => use.statement),
  ];
  return statement ? engineOfStatement(design, statement) : design.database;
}

/** The technique, or what the flaw's engine has in its place. */
export function onItsEngine(technique: Technique): Technique {
  return (flaw, design) => (TERMS[engineOfFlaw(flaw, design)].instead.get(technique) ?? technique)(flaw, design);
}

/** The edit as the design's engines would carry it out. Undefined where one cannot. */
export function inOwnTerms(design: Design, edit: Edit): Edit | undefined {
  return enginesOf(design).reduce<Edit | undefined>(
    (adapted, engine) => adapted && TERMS[engine].adapt(design, adapted),
    edit,
  );
}
