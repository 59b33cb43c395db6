import { snakeCase } from "../editing/declarations.js";
import type { Technique } from "../technique.js";

export const gauge: Technique = ({ site: { resource } }) => {
  if (!resource) return [];
  const metric = `${snakeCase(resource.name)}_size`;
  return [
    {
      title: `Export its size as the gauge ${metric}`,
      tradeOff: "One more time series for each instance, and an alert to set on it.",
      edit: { resources: [{ ...resource, metric }] },
    },
  ];
};
