import { readProse } from "../prose/index.js";
import { databaseName } from "./database-name.js";
import { classDiagrams, entityDiagrams } from "./entities/entity-diagram/index.js";
import { entityLists } from "./entities/entity-list.js";
import { fieldListings } from "./entities/fields/index.js";
import { modelTypes } from "./entities/model-types.js";
import { relationLines } from "./entities/relation-lines.js";
import { dbmlSchemas, drizzleSchemas, prismaSchemas, sqlSchemas } from "./entities/schema-code.js";
import { formatBlocks, untaggedFormatBlocks } from "./format-block.js";
import { arrowLines } from "./lifecycles/arrow-lines/index.js";
import { drawings } from "./lifecycles/drawing/index.js";
import { flowcharts } from "./lifecycles/flowchart.js";
import { stateDiagrams } from "./lifecycles/state-diagram/index.js";
import { stateLists } from "./lifecycles/state-list.js";
import { stateSentences } from "./lifecycles/state-sentences.js";
import { transitionsInCode } from "./lifecycles/transition-code.js";
import { transitionMatrices } from "./lifecycles/transition-matrix.js";
import { transitionTables } from "./lifecycles/transition-table.js";
import type { Notation } from "./notation.js";
import { mistaggedSteps, stepsFences, straySteps } from "./steps-fence.js";
import { leftovers } from "./unread-blocks.js";

/** In the order they run: the surer a notation is of its blocks, the earlier, so that the rest can use its names. */
export const NOTATIONS: readonly Notation[] = [
  formatBlocks,
  untaggedFormatBlocks,
  stepsFences,
  sqlSchemas,
  prismaSchemas,
  dbmlSchemas,
  drizzleSchemas,
  entityDiagrams,
  classDiagrams,
  fieldListings,
  modelTypes,
  stateDiagrams,
  stateLists,
  transitionMatrices,
  transitionTables,
  flowcharts,
  transitionsInCode,
  drawings,
  arrowLines,
  stateSentences,
  entityLists,
  relationLines,
  straySteps,
  readProse,
  mistaggedSteps,
  databaseName,
  leftovers,
];
