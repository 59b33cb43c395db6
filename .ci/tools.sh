# Source this file from bash. It installs the browser and the workflow linter that two tests use, where they are missing.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

command -v chromium >/dev/null || apt_install chromium

if ! command -v actionlint >/dev/null; then
  tools_prefix=$(conda_home actionlint actionlint)
  export PATH="$PATH:$tools_prefix/bin"
fi
