# What the other scripts share. Source it from bash.

apt_install() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

# Usage: conda_install PREFIX PACKAGE
conda_install() {
  if ! command -v micromamba >/dev/null; then
    echo "$2 is missing, and so is micromamba, which would fetch it. Install one of them." >&2
    return 1
  fi
  micromamba create -q -y -p "$1" -c conda-forge "$2"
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
