# shellcheck shell=bash
# Runs a throwaway PostgreSQL server on a private socket. PG_BIN picks the installation.
PG_BIN=${PG_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}

pg_sql() { "$PG_BIN/psql" -XqAt -v ON_ERROR_STOP=1 "$@" >/dev/null; }

pg_bench() {
  local output
  output=$("$PG_BIN/pgbench" "$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# Ends the current segment and waits until the archiver has taken it.
pg_flush() {
  pg_sql -c 'select pg_switch_wal()' -c checkpoint
  while compgen -G "$PGHOST/data/pg_wal/archive_status/*.ready" >/dev/null; do sleep 0.05; done
}

# Drops what has been archived so far.
pg_forget() {
  pg_flush
  rm -f "$PGHOST"/archive/*
}

# record_wal FOLDER SEGMENT_MIB COMMAND...: runs COMMAND and puts the WAL that it causes in FOLDER.
record_wal() (
  local folder owner=()
  folder=$(realpath -m "$1")
  PGHOST=$(mktemp -d)
  export PGHOST PGUSER=postgres PGDATABASE=postgres PGPORT=5432
  unset PGHOSTADDR PGSERVICE
  cd "$PGHOST" || exit
  mkdir archive
  if ((EUID == 0)); then # The server refuses to run as root.
    chown -R nobody .
    owner=(runuser -u nobody --)
  fi
  # shellcheck disable=SC2064 # Expanded now, while the variables are in scope.
  trap "${owner[*]} ${PG_BIN@Q}/pg_ctl -D data -m immediate stop >/dev/null; rm -rf ${PGHOST@Q}" EXIT
  "${owner[@]}" "$PG_BIN/initdb" -D data -A trust -U postgres --locale=C -N --wal-segsize="$2" >/dev/null
  cat >>data/postgresql.conf <<CONF
listen_addresses = ''
unix_socket_directories = '$PGHOST'
archive_mode = on
archive_command = 'cp %p ../archive/%f'
fsync = off
autovacuum = off
shared_buffers = 256MB
max_wal_size = 4GB
CONF
  "${owner[@]}" "$PG_BIN/pg_ctl" -D data -l server.log -w start >/dev/null
  pg_forget
  "${@:3}"
  pg_flush
  install -D -m 644 -t "$folder" archive/*
)
