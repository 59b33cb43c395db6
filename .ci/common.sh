# What the other scripts share. Source it from bash.

apt_install() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

# Usage: conda_home PROGRAM PACKAGE...
# Prints a folder that has bin/PROGRAM. The packages are installed into the user's cache, once.
conda_home() {
  local home="${XDG_CACHE_HOME:-$HOME/.cache}/logic-audit/$1"
  if [ ! -x "$home/bin/$1" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "$1 is missing, and so is micromamba, which would fetch it. Install one of them." >&2
      return 1
    fi
    micromamba create -q -y -p "$home" -c conda-forge "${@:2}" >&2 || return
  fi
  echo "$home"
}

need_postgres() {
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql
}

# The folder of the newest PostgreSQL's programs.
postgres_bin() {
  printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1
}

free_port() {
  node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })'
}
