import { readProse } from "../prose/index.js";
import { arrowLines } from "./arrow-lines/index.js";
import { databaseName } from "./database-name.js";
import { drawings } from "./drawing/index.js";
import { classDiagrams, entityDiagrams } from "./entity-diagram/index.js";
import { entityLists } from "./entity-list.js";
import { fieldListings } from "./fields/index.js";
import { flowcharts } from "./flowchart.js";
import { formatBlocks, untaggedFormatBlocks } from "./format-block.js";
import { modelTypes } from "./model-types.js";
import type { Notation } from "./notation.js";
import { relationLines } from "./relation-lines.js";
import { dbmlSchemas, drizzleSchemas, prismaSchemas, sqlSchemas } from "./schema-code.js";
import { stateDiagrams } from "./state-diagram/index.js";
import { stateLists } from "./state-list.js";
import { stateSentences } from "./state-sentences.js";
import { mistaggedSteps, stepsFences, straySteps } from "./steps-fence.js";
import { transitionsInCode } from "./transition-code.js";
import { transitionMatrices } from "./transition-matrix.js";
import { transitionTables } from "./transition-table.js";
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
