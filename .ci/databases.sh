# Source this file from bash. It starts a PostgreSQL, a MySQL 8 and a MongoDB replica set of one for the live tests, on
# loopback and in a temporary folder, exports their addresses and the path of sqlite3, and stops them when the shell
# exits. It installs whichever is missing. DATABASES names those that are wanted, as in DATABASES="sqlite mongodb".
# MYSQL_HOME_DIR and MONGODB_HOME_DIR name installations to use in place of conda-forge's.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

databases_dir=$(mktemp -d)
databases_pids=()

databases_stop() {
  # SIGQUIT is PostgreSQL's immediate shutdown, which also ends its children. The others have none.
  [ -z "${databases_pids[0]:-}" ] || kill -QUIT "${databases_pids[0]}" 2>/dev/null || true
  [ -z "${databases_pids[1]:-}" ] || kill -KILL "${databases_pids[1]}" 2>/dev/null || true
  [ -z "${databases_pids[2]:-}" ] || kill -KILL "${databases_pids[2]}" 2>/dev/null || true
  [ "${#databases_pids[@]}" = 0 ] || wait "${databases_pids[@]}" 2>/dev/null || true
  rm -rf "$databases_dir"
}
trap databases_stop EXIT

# Usage: databases_await LOG COMMAND...
databases_await() {
  for _ in $(seq 240); do
    "${@:2}" >/dev/null 2>&1 && return
    sleep 0.5
  done
  echo "A database server did not start:" >&2
  cat "$1" >&2
  return 1
}

databases_start_postgres() {
  local as_owner=() data="$databases_dir/postgres" bin port
  need_postgres
  bin=$(postgres_bin)
  mkdir "$data"
  # PostgreSQL refuses to run as root.
  if [ "$(id -u)" = 0 ]; then
    chmod 711 "$databases_dir"
    chown postgres "$data"
    as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
  fi
  port=$(free_port)
  (cd / && "${as_owner[@]}" "$bin/initdb" -D "$data" -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null)
  (cd / && exec "${as_owner[@]}" "$bin/postgres" -D "$data" -h 127.0.0.1 -p "$port" -k "" -F) >"$data.log" 2>&1 &
  databases_pids[0]=$!
  databases_await "$data.log" "$bin/pg_isready" -h 127.0.0.1 -p "$port"
  export LOGIC_AUDIT_TEST_POSTGRES="postgres://postgres@127.0.0.1:$port/postgres"
}

databases_start_mysql() {
  local home data="$databases_dir/mysql" port
  home=${MYSQL_HOME_DIR:-$(conda_home mysqld 'mysql-server=8' 'mysql-client=8')}
  # The tests of TLS start servers of their own, and those of migrations read what mysqldump writes.
  export MYSQL_HOME_DIR=$home
  local server=("$home/bin/mysqld" --no-defaults --user="$(id -un)" --datadir="$data" --innodb-redo-log-capacity=16M)
  port=$(free_port)
  "${server[@]}" --initialize-insecure >"$data.log" 2>&1 || { cat "$data.log" >&2; return 1; }
  "${server[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$data.sock" --mysqlx=OFF --skip-log-bin \
    --innodb-flush-log-at-trx-commit=0 >"$data.log" 2>&1 &
  databases_pids[1]=$!
  databases_await "$data.log" grep -q "ready for connections" "$data.log"
  export LOGIC_AUDIT_TEST_MYSQL="mysql://root@127.0.0.1:$port/"
}

databases_start_mongodb() {
  local home data="$databases_dir/mongodb" port
  home=${MONGODB_HOME_DIR:-$(conda_home mongod 'mongodb=8')}
  mkdir "$data" "$data-bin"
  port=$(free_port)
  "$home/bin/mongod" --dbpath "$data" --bind_ip 127.0.0.1 --port "$port" --nounixsocket --replSet test \
    --oplogSize 64 --wiredTigerCacheSizeGB 0.25 --setParameter diagnosticDataCollectionEnabled=false >"$data.log" 2>&1 &
  databases_pids[2]=$!
  export LOGIC_AUDIT_TEST_MONGODB="mongodb://127.0.0.1:$port/?directConnection=true"
  # The package has no client, so the project's own driver makes it a replica set.
  databases_await "$data.log" node "$(dirname "${BASH_SOURCE[0]}")/replica-set.mjs" "$port"
  # For the replay that starts a server of its own.
  ln -s "$home/bin/mongod" "$data-bin/"
  export PATH="$PATH:$data-bin"
}

databases_start_sqlite() {
  command -v sqlite3 >/dev/null || apt_install sqlite3
  LOGIC_AUDIT_TEST_SQLITE=$(command -v sqlite3)
  export LOGIC_AUDIT_TEST_SQLITE
}

for database in ${DATABASES:-postgres mysql mongodb sqlite}; do
  "databases_start_$database"
done
