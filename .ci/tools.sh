# Source this file from bash. It installs the browser and the workflow linter that two tests use, where they are missing.

if ! command -v chromium >/dev/null; then
  tools_sudo=()
  [ "$(id -u)" = 0 ] || tools_sudo=(sudo)
  "${tools_sudo[@]}" apt-get update -qq
  "${tools_sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium
fi

if ! command -v actionlint >/dev/null; then
  tools_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/logic-audit/actionlint"
  [ -x "$tools_prefix/bin/actionlint" ] || micromamba create -q -y -p "$tools_prefix" -c conda-forge actionlint
  export PATH="$PATH:$tools_prefix/bin"
fi
