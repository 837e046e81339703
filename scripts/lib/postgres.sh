# shellcheck shell=bash
# Runs throwaway PostgreSQL servers on a private socket. PG_BIN picks the installation.
PG_BIN=${PG_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}

pg_value() { "$PG_BIN/psql" -XqAt -v ON_ERROR_STOP=1 "$@"; }
pg_sql() { pg_value "$@" >/dev/null; }

pg_bench() {
  local output
  output=$("$PG_BIN/pgbench" "$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# Runs a command as the servers' user. They refuse to run as root.
pg_owner() { if ((EUID == 0)); then runuser -u nobody -- "$@"; else "$@"; fi; }

pg_start() { pg_owner "$PG_BIN/pg_ctl" -D "$1" -l "$1.log" -w start >/dev/null; }
pg_stop() { pg_owner "$PG_BIN/pg_ctl" -D "$1" -m "${2:-fast}" stop >/dev/null; }

pg_leave() {
  local pid
  for pid in "$PGHOST"/*/postmaster.pid; do
    [[ ! -f $pid ]] || pg_stop "${pid%/*}" immediate || true
  done
  rm -rf "$PGHOST"
}

# pg_enter SEGMENT_MIB ARCHIVE_COMMAND: goes to a new folder, and makes the cluster "data" there.
# Call it in a subshell. When that ends, the folder's servers stop and it is removed.
pg_enter() {
  PGHOST=$(mktemp -d)
  export PGHOST PGUSER=postgres PGDATABASE=postgres PGPORT=5432
  unset PGHOSTADDR PGSERVICE
  trap pg_leave EXIT
  cd "$PGHOST" || exit
  ((EUID != 0)) || chown nobody .
  pg_owner "$PG_BIN/initdb" -D data -A trust -U postgres --locale=C -N --wal-segsize="$1" >/dev/null
  cat >>data/postgresql.conf <<CONF
listen_addresses = ''
unix_socket_directories = '$PGHOST'
archive_mode = on
archive_command = '$2'
fsync = off
autovacuum = off
shared_buffers = 256MB
max_wal_size = 4GB
CONF
}

# pg_flush [CLUSTER]: ends the current segment and waits until the archiver has taken it.
pg_flush() {
  local tries=0
  pg_sql -c 'select pg_switch_wal()' -c checkpoint
  while compgen -G "$PGHOST/${1:-data}/pg_wal/archive_status/*.ready" >/dev/null; do
    ((++tries < 2400)) || { echo "the archiver is stuck" >&2; return 1; }
    sleep 0.05
  done
}

# Drops what has been archived so far.
pg_forget() {
  pg_flush data
  rm -f "$PGHOST"/archive/*
}

# record_wal FOLDER SEGMENT_MIB COMMAND...: runs COMMAND and puts the WAL that it causes in FOLDER.
record_wal() (
  local folder
  folder=$(realpath -m "$1")
  pg_enter "$2" 'cp %p ../archive/%f'
  pg_owner mkdir archive
  pg_start data
  pg_forget
  "${@:3}"
  pg_flush data
  install -D -m 644 -t "$folder" archive/*
)
