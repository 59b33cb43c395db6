# Source this file from bash. It installs the browser and the workflow linter that two tests use, where they are missing.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

command -v chromium >/dev/null || apt_install chromium

if ! command -v actionlint >/dev/null; then
  tools_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/logic-audit/actionlint"
  [ -x "$tools_prefix/bin/actionlint" ] || conda_install "$tools_prefix" actionlint
  export PATH="$PATH:$tools_prefix/bin"
fi
