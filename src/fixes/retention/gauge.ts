import { wordsOf } from "../../read/names.js";
import type { Technique } from "../technique.js";

export const gauge: Technique = ({ site: { resource } }) => {
  if (!resource) return [];
  const metric = [...wordsOf(resource.name), "size"].join("_");
  return [
    {
      title: `Export its size as the gauge ${metric}`,
      tradeOff: "One more time series for each instance, and an alert to set on it.",
      edit: { resources: [{ ...resource, metric }] },
    },
  ];
};
