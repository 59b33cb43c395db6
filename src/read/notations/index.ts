import { readProse } from "../prose/index.js";
import { arrowCells } from "./arrow-lines/cells.js";
import { arrowLines } from "./arrow-lines/index.js";
import { classDiagrams } from "./class-diagram/index.js";
import { databaseName } from "./database-name.js";
import { dbmlSchemas } from "./dbml/index.js";
import { drawings } from "./drawing/index.js";
import { drizzleSchemas } from "./drizzle/index.js";
import { entityDiagrams } from "./entity-diagram/index.js";
import { entityLists } from "./entity-list.js";
import { fieldListings } from "./fields/index.js";
import { flowcharts } from "./flowchart.js";
import { formatBlocks, untaggedFormatBlocks } from "./format-block.js";
import { leftovers } from "./leftovers.js";
import { modelTypes } from "./model-types.js";
import type { Notation } from "./notation.js";
import { prismaSchemas } from "./prisma/index.js";
import { relationLines } from "./relations/index.js";
import { sqlSchemas } from "./sql-schema.js";
import { stateDiagrams } from "./state-diagram/index.js";
import { stateLists } from "./state-list.js";
import { stateSentences } from "./state-sentences.js";
import { stepsFences } from "./steps-fence.js";
import { mistaggedSteps, straySteps } from "./stray-steps.js";
import { transitionsInCode } from "./transition-code.js";
import { transitionMatrices } from "./transition-matrix.js";
import { transitionTables } from "./transition-table.js";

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
  arrowCells,
  stateSentences,
  entityLists,
  relationLines,
  straySteps,
  readProse,
  mistaggedSteps,
  databaseName,
  leftovers,
];
