import { unique } from "../../model/collections.js";
import { allSteps } from "../../model/steps.js";
import { merge } from "../merge/index.js";
import { NameIndex, spellingKey } from "../names.js";
import type { Notation } from "../notations/notation.js";
import { deletionsIn } from "./facts/deletions.js";
import { queuesIn } from "./facts/queues.js";
import { mentionedRelay } from "./facts/relay.js";
import { resourcesIn } from "./facts/resources.js";
import { sentencesIn } from "./facts/sentences.js";
import { settingsIn } from "./facts/settings.js";
import { WORDS } from "./language/vocabulary.js";
import { operationsIn } from "./operations.js";
import { Schema } from "./schema.js";

/** Past this many, more sentences on one topic tell nothing new, and each step would have to read them all. */
const MAX_REMARKS = 100;

/** Flows in words, pseudo-code, SQL and sequence diagrams, and sentences about where state lives. All is suspected. */
export const readProse: Notation = (document, known) => {
  const merged = merge(known.drafts);
  const schema = new Schema(merged.entities);
  const sentences = sentencesIn(document);
  const saying = (words: RegExp): string[] =>
    sentences
      .map(({ text }) => text)
      .filter((text) => words.test(text))
      .slice(0, MAX_REMARKS);
  const described = resourcesIn(sentences, schema);
  const amendments = deletionsIn(sentences, schema);
  const setting = {
    schema,
    resources: NameIndex.of([...merged.resources, ...described], spellingKey),
    onBounds: saying(WORDS.bound),
    onUniqueness: saying(/^(?!.*\bno unique).*\bunique (?:constraint|index|key)/i),
  };
  const { resources, ...found } = operationsIn(document, setting, known.hasDesign);
  const published = found.operations
    .flatMap(({ steps = [] }) => allSteps(steps))
    .flatMap((step) => (step.kind === "publish" ? [step.queue] : []));
  // "Results are cached in memory" alone does not make a README a design.
  const isDesign = known.hasDesign || found.operations.length > 0;
  return [
    {
      ...found,
      rank: "loose",
      operations: [
        ...found.operations,
        ...(found.operations.length > 0 ? mentionedRelay(sentences, [...merged.operations, ...found.operations]) : []),
      ],
      settings: settingsIn(sentences),
      amendments,
      resources: [
        ...resources.values(),
        ...described.filter((resource) => isDesign || (resource.describedAsMap && resource.prose?.includes("`"))),
      ],
      queues: queuesIn(sentences, unique(published)),
    },
  ];
};
