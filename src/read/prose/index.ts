import { unique } from "../../model/collections.js";
import { allSteps } from "../../model/steps.js";
import type { Document } from "../markdown/document.js";
import { merge } from "../merge/index.js";
import { NameIndex, nameKey, spellingKey, wordsOf } from "../names.js";
import type { Notation } from "../notations/notation.js";
import { deletionsIn, queuesIn, resourcesIn, sentencesIn, settingsIn } from "./facts/index.js";
import { operationsIn } from "./operations.js";
import { KnownSchema } from "./steps/schema.js";
import { joined } from "./unstated/index.js";

/** Past this many, more sentences on one topic tell nothing new, and each step would have to read them all. */
const MAX_REMARKS = 100;

/** The nouns of the document's endpoints and titles, and the names that it writes as tables would be. */
function topicsOf({ headings, whole }: Document): Set<string> {
  const names = whole.text.match(/(?<=(?:GET|POST|PUT|PATCH|DELETE)\W{1,3})\/\S+|`[a-z_]+s`/g) ?? [];
  return new Set([...headings.map(({ text }) => text), ...names].flatMap(wordsOf).map(nameKey));
}

/** Flows in words, pseudo-code, SQL and sequence diagrams, and sentences about where state lives. All is suspected. */
export const readProse: Notation = (document, known) => {
  const merged = merge(known.drafts);
  const schema = new KnownSchema(merged.entities);
  const sentences = sentencesIn(document);
  const described = resourcesIn(sentences, schema);
  const amendments = deletionsIn(sentences, schema);
  const facts = {
    schema,
    resources: NameIndex.of([...merged.resources, ...described], spellingKey),
    onUniqueness: sentences.filter(({ text }) => /\bunique (?:constraint|index|key)/i.test(text)).slice(0, MAX_REMARKS),
    topics: topicsOf(document),
  };
  const drafts = operationsIn(document, facts, known.hasDesign);
  const operations = drafts.flatMap((draft) => draft.operations ?? []);
  const queues = operations.flatMap(({ steps = [], trigger }) =>
    [...allSteps(steps), trigger].flatMap((use) => (use && "queue" in use ? use.queue : [])),
  );
  // "Results are cached in memory" alone does not make a README a design.
  const isDesign = known.hasDesign || operations.length > 0;
  const stated = {
    settings: settingsIn(sentences),
    amendments,
    resources: described.filter((resource) => isDesign || (resource.describedAsMap && resource.prose?.includes("`"))),
    queues: queuesIn(sentences, unique(queues)),
    unstated: joined(drafts.flatMap(({ unstated = [] }) => unstated)),
  };
  return [...drafts.map((draft) => ({ ...draft, unstated: [] })), { rank: "loose", ...stated }];
};
