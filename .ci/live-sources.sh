# Source this before the tests, so that those of `investigate --live` run instead of being skipped.
# It starts Redis, and a PostgreSQL primary with a standby, on loopback in a temporary folder, and stops them on exit.
# It keeps an earlier EXIT trap, so source it after any script that sets one.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# PostgreSQL refuses to run as root.
live_postgres() {
  local tool as_owner=()
  tool=$(postgres_bin)/$1
  ((EUID != 0)) || as_owner=(runuser -u postgres --)
  (cd "$live_folder" && "${as_owner[@]}" "$tool" "${@:2}" >/dev/null)
}

live_start_postgres() {
  live_postgres pg_ctl -D "$1" -l "$1.log" -w start \
    -o "-c listen_addresses=127.0.0.1 -c port=$2 -c unix_socket_directories= -c fsync=off"
}

live_stop() {
  local server
  for server in standby primary; do
    [[ ! -f $live_folder/$server/postmaster.pid ]] || live_postgres pg_ctl -D "$server" -m immediate stop || true
  done
  if [[ -n ${live_redis_pid:-} ]] && kill "$live_redis_pid"; then wait "$live_redis_pid" || true; fi
  rm -rf "$live_folder"
}

live_start() {
  local primary standby redis
  ((EUID != 0)) || chown postgres "$live_folder"

  primary=$(free_port)
  live_postgres initdb -D primary -U postgres -A trust --no-sync
  live_start_postgres primary "$primary"
  live_postgres pg_basebackup -D standby -h 127.0.0.1 -p "$primary" -U postgres -R --checkpoint=fast --no-sync
  standby=$(free_port)
  live_start_postgres standby "$standby"

  redis=$(free_port)
  redis-server --bind 127.0.0.1 --port "$redis" --dir "$live_folder" --save '' >/dev/null &
  live_redis_pid=$!
  timeout 20 sh -c "until redis-cli -h 127.0.0.1 -p $redis ping >/dev/null 2>&1; do sleep 0.1; done"

  export LOGIC_AUDIT_TEST_PRIMARY=postgres://postgres@127.0.0.1:$primary/postgres
  export LOGIC_AUDIT_TEST_STANDBY=postgres://postgres@127.0.0.1:$standby/postgres
  export LOGIC_AUDIT_TEST_REDIS=redis://127.0.0.1:$redis
}

# A shell has one EXIT trap, so whatever was there runs too.
live_stop_on_exit() {
  trap "live_stop; ${3:-}" EXIT
}

need_postgres
command -v redis-server >/dev/null || apt_install redis-server
live_folder=$(mktemp -d)
eval "live_stop_on_exit $(trap -p EXIT)"
live_start
