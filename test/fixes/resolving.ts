import { examine, flawId } from "../../src/audit/examine.js";
import { ordersOf } from "../../src/cli/resolve/flags.js";
import { observe } from "../../src/explore/behaviour.js";
import { Budget } from "../../src/explore/search/budget.js";
import { rewrite } from "../../src/write/rewrite/index.js";

export const hasVerifiedFix = ({ fixes }) => fixes.some(({ verified }) => verified);

/** The ids that an audit would report, without the cost of finding fixes for them. */
function idsIn(design) {
  const { checks } = examine({ design, behaviour: observe(design, new Budget({})) });
  return checks.flatMap(({ flaws }) => flaws.map(flawId));
}

/** The findings that are still there after `resolve --fix` has written their first verified fix. */
export async function survivorsOfFixes(designFiles, report) {
  const survivors = [];
  for (const { id } of report.findings.filter(hasVerifiedFix)) {
    const [order] = ordersOf({ fix: [id] });
    const { design } = await rewrite(designFiles, order.decide(report));
    if (idsIn(design).includes(id)) survivors.push(id);
  }
  return survivors;
}
