/** The page's script: the severity filter and the timelines' steppers. Without it, the page shows everything. */
export const SCRIPT = `
for (const filter of document.querySelectorAll(".filter")) {
  const design = filter.parentElement;
  filter.hidden = false;
  filter.addEventListener("change", () => {
    const levels = [...filter.querySelectorAll("input:checked")].map((box) => box.value);
    for (const finding of design.querySelectorAll(".finding")) {
      finding.hidden = !levels.includes(finding.dataset.severity);
    }
    const hidden = design.querySelectorAll(".finding[hidden]").length;
    filter.querySelector("output").value = hidden ? hidden + " hidden" : "";
  });
}
for (const timeline of document.querySelectorAll(".timeline")) {
  const rows = [...timeline.querySelectorAll("tbody tr")];
  const stepper = timeline.querySelector(".stepper");
  const ALL = -1;
  let at = ALL;
  stepper.hidden = false;
  stepper.addEventListener("click", ({ target }) => {
    const last = rows.length - 1;
    const moves = { back: at === ALL ? last : Math.max(0, at - 1), next: Math.min(last, at + 1), all: ALL };
    at = moves[target.dataset.move] ?? at;
    rows.forEach((row, index) => {
      row.classList.toggle("now", index === at);
      row.classList.toggle("later", at !== ALL && index > at);
    });
    stepper.querySelector("output").value = at === ALL ? "" : "step " + (at + 1) + " of " + rows.length;
  });
}
`;
