#!/usr/bin/env bash
# Installs the last commit as a user would, from a tarball and from a git URL, and uses it outside the checkout.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export npm_config_audit=false npm_config_fund=false

use() {
  local command=$1
  cd "$(mktemp -d "$scratch/use.XXXXXX")"
  cp "$checkout/test/fixtures/designs/data-integrity/set-null-on-required-column.flawed.yaml" flawed.yaml
  local status=0
  "$command" flawed.yaml > report.txt || status=$?
  test "$status" = 1
  grep -q set-null-conflict report.txt
  "$command" init
  "$command" . > report.txt || test $? = 1
  grep -q '^2 designs' report.txt
  "$command" explain double-spend > rule.txt
  grep -q double-spend rule.txt
  # One file for each grammar that ships.
  printf 'package a\nvar inGo = map[string][]int{}\nfunc Note(userID string) { inGo[userID] = nil }\n' > a.go
  printf 'in_python = {}\ndef note(user_id):\n    in_python[user_id] = []\n' > a.py
  for extension in ts tsx js; do
    echo "const in_$extension = new Map(); export function note(userId) { in_$extension.set(userId, []); }" > "$extension.$extension"
  done
  "$command" scan --format github > scan.txt
  test "$(grep -c 'title=unbounded-state' scan.txt)" = 5
  "$command" init skill
  cmp .agents/skills/logic-audit/SKILL.md "$scratch/clone/templates/skill.md"
  printf '# Lockers\n\nA member rents a locker.\n' > prose.md
  node "$checkout/.ci/use-mcp.mjs" "$command"
}

git clone --quiet "$checkout" "$scratch/clone"

echo "== From a tarball"
cd "$scratch/clone"
npm pack --silent --pack-destination "$scratch"
if tar -tzf "$scratch"/*.tgz | grep -Ev '^package/((dist|schemas|templates)/|package.json$|README.md$|LICENSE$)'; then
  echo "The package holds files that it does not need." >&2
  exit 1
fi
mkdir "$scratch/project"
cd "$scratch/project"
echo '{ "type": "module" }' > package.json
npm install "$scratch"/*.tgz
grep -q '^commander ' node_modules/logic-audit/dist/THIRD-PARTY-NOTICES.txt
cat > use.ts <<'TS'
import { audit, type Verdict } from "logic-audit";
const verdict: Verdict = (await audit("# Notes")).verdict;
if (verdict !== "nothing-to-audit") throw new Error(verdict);
TS
"$scratch/clone/node_modules/.bin/tsc" --strict --module nodenext --target es2022 use.ts
node use.js
use "$scratch/project/node_modules/.bin/logic-audit"

echo "== From a git URL"
npm install --global --prefix "$scratch/global" --install-links "git+file://$scratch/clone"
use "$scratch/global/bin/logic-audit"

echo "== As the action builds it"
git clone --quiet "$checkout" "$scratch/action"
cd "$scratch/action"
node scripts/build-for-action.mjs build
use "$scratch/action/dist/cli.js"
echo "Each install works."
