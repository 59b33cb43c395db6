export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --ink: #1c2128; --quiet: #5a6470; --line: #d5dae0;
  --red: #b8201f; --amber: #8a5a00; --green: #18733a; --blue: #1559b7;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12161c; --panel: #1b212a; --ink: #e3e8ee; --quiet: #9aa5b1; --line: #363f4b;
    --red: #ff8a80; --amber: #e8b64c; --green: #66cf8a; --blue: #7db5ff;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 62rem; margin: 0 auto; padding: 1rem 1rem 4rem; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 13px; color: var(--quiet); }
h2 { margin: .3rem 0 .6rem; font-size: 1.35rem; line-height: 1.25; }
h3 { margin: 2.2rem 0 .7rem; padding-bottom: .3rem; border-bottom: 1px solid var(--line); font-size: 1.15rem; }
h4 { display: flex; flex-wrap: wrap; gap: .2rem .5rem; align-items: baseline; margin: 0; font-size: 1rem; }
p { margin: .5rem 0; }
a { color: var(--blue); }
ul, ol { margin: .4rem 0; padding-left: 1.4rem; }
code, pre, .lanes { font-family: var(--mono); font-size: 13px; }
pre { margin: .5rem 0; padding: .7rem; white-space: pre-wrap; background: var(--panel); border-radius: 6px; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1rem; margin: 0; }
dd { margin: 0; }
dt, .quiet, .place, output { color: var(--quiet); }
.quiet, .place, output { font-size: 13px; font-weight: normal; }
.place { margin-left: auto; }
.wrong { color: var(--red); }
.design + .design { margin-top: 4rem; border-top: 3px double var(--line); }
.verdict { padding: .3rem 1rem; background: var(--panel); border-radius: 8px; }
.verdict > :first-child { font-weight: 600; }
.ending { margin-top: 2rem; }

.badge {
  padding: .05rem .5rem; border: 1px solid; border-radius: 1rem;
  color: var(--quiet); font-size: 12px; font-weight: 600; white-space: nowrap;
}
[data-word=critical], [data-word=high], [data-word=unsafe], [data-word=issues] { color: var(--red); }
[data-word=med], [data-word=incomplete], [data-word=needs-confirmation], [data-word=suspected] { color: var(--amber); }
[data-word=pass], [data-word=verified], [data-word=recommended] { color: var(--green); }
[data-word=low] { color: var(--blue); }
[data-word=critical], [data-word=unsafe] { background: var(--red); border-color: var(--red); color: var(--page); }
.verdict .badge { margin-right: .4rem; font-size: 15px; }

.filter { display: flex; flex-wrap: wrap; gap: .2rem 1rem; align-items: baseline; margin: .6rem 0; font-size: 13px; }
.finding, .question { margin: .4rem 0; padding: .35rem 1rem; border: 1px solid var(--line); border-radius: 8px; }
.finding[open], .question { margin: .8rem 0; padding-block: .8rem; }
[data-severity] { border-left: 4px solid var(--red); }
[data-severity=med] { border-left-color: var(--amber); }
[data-severity=low] { border-left-color: var(--blue); }
.finding > summary { display: flex; gap: .4rem; align-items: baseline; }
.finding > summary::before { content: "▸"; color: var(--quiet); }
.finding[open] > summary::before { content: "▾"; }
.finding h4 { flex: 1; min-width: 0; }
.finding:not([open]) h4 { font-weight: normal; }
.rest { margin-top: 2rem; }
[data-sign] { display: block; padding-left: 4ch; text-indent: -4ch; color: var(--quiet); }
[data-sign="+"] { color: var(--green); }
[data-sign="-"] { color: var(--red); }
.fix { margin: .5rem 0; }
summary, label, button { cursor: pointer; }
.options, .cast ul { padding: 0; list-style: none; }
.options .quiet { margin-left: 1.3rem; }

.scroll { max-width: 100%; overflow-x: auto; }
table { border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
thead th { color: var(--quiet); font-size: 13px; }
tbody th { font-weight: 500; }
.checks th { white-space: nowrap; }
figure { margin: 1.2rem 0; }
figcaption { margin-bottom: .4rem; font-weight: 600; }
.pair { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: flex-start; }
.pair > * { max-width: 100%; }
.matrix { font-size: 13px; }
.matrix td, .matrix thead th + th { color: var(--quiet); text-align: center; }
.yes { color: var(--green); }
.if { color: var(--amber); }

.tree { margin: 0 0 0 .4rem; padding: 0; list-style: none; }
.tree li { position: relative; padding: .1rem 0 0 1.3rem; border-left: 1px solid var(--quiet); }
.tree li:last-child { border-left-color: transparent; }
.tree li::before {
  content: ""; position: absolute; top: 0; left: -1px; width: 1rem; height: .9rem;
  border: solid var(--quiet); border-width: 0 0 1px 1px;
}

.timeline { margin: .8rem 0 1rem; }
.cast { color: var(--quiet); font-size: 13px; }
.lanes { width: 100%; }
.lanes tbody th { width: 1%; color: var(--quiet); }
.lanes td { border-left: 1px solid var(--line); }
.lanes thead td { border-left: 0; }
.lanes .value { text-align: right; }
.lanes .value b { display: block; }
.changes { display: none; color: var(--quiet); }
.lanes .gap { background: color-mix(in srgb, var(--amber) 14%, transparent); box-shadow: inset 3px 0 var(--amber); }
.lanes .now { background: color-mix(in srgb, var(--blue) 16%, transparent); }
.lanes .later { opacity: .18; }
.moment.check, .moment.use, .moment.stale { color: var(--amber); font-weight: 600; }
.moment.fault { color: var(--red); font-weight: 700; }
.moment.recovery { color: var(--blue); }
.moment.wait { color: var(--quiet); font-style: italic; }
.stepper { display: flex; flex-wrap: wrap; gap: .4rem; align-items: baseline; margin-top: .5rem; }
button { padding: .2rem .7rem; background: var(--panel); color: inherit; border: 1px solid var(--line); border-radius: 6px; font: inherit; font-size: 13px; }

.defs { position: absolute; width: 0; height: 0; }
#arrow path { fill: var(--quiet); }
.diagram text { fill: var(--ink); font: 13px var(--mono); text-anchor: middle; dominant-baseline: central; }
.state rect { fill: var(--panel); stroke: var(--quiet); }
.state.initial rect { stroke: var(--blue); stroke-width: 2.5; }
.state.flawed rect { fill: color-mix(in srgb, var(--red) 14%, var(--page)); stroke: var(--red); stroke-width: 2; }
.state.flawed text { fill: var(--red); font-weight: 700; }
.edge path { fill: none; stroke: var(--quiet); stroke-width: 1.2; }
.edge.guarded path { stroke-dasharray: 5 3; }
.edge text { fill: var(--quiet); font-size: 11px; stroke: var(--page); stroke-width: 5; paint-order: stroke; }

@media (max-width: 40rem) {
  dl { display: block; }
  dd { margin-bottom: .4rem; }
  .finding, .question, .verdict { padding-inline: .6rem; }
  h2 { font-size: 1.1rem; }
  th, td { padding: .3rem .4rem; }
  .lanes { font-size: 12px; }
  .lanes .value { display: none; }
  .changes { display: block; }
  .place { width: 100%; }
}
@media print { .filter, .stepper { display: none; } }
`;
