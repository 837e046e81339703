#!/usr/bin/env bash
# A real server archives into a vault, and its base backup is recovered from there.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
[[ -x $PG_BIN/initdb ]] || skip "PostgreSQL is not installed"

fingerprint() {
  pg_value -c "select md5(string_agg(a::text, '' order by aid)) from pgbench_accounts a" \
    -c "select count(*), sum(delta) from pgbench_history"
}

# recover CLUSTER [SETTING...]: fails if the server stops before it is open for writing.
recover() {
  pg_owner cp -a backup "$1"
  pg_owner touch "$1/recovery.signal"
  printf '%s\n' "restore_command = 'arclog restore --vault ../V %f %p'" \
    "recovery_target_action = promote" "${@:2}" >>"$1/postgresql.conf"
  pg_start "$1" 2>/dev/null || return
  until [[ $(pg_value -c 'select pg_is_in_recovery()' 2>/dev/null) == f ]]; do
    [[ -f $1/postmaster.pid ]] || return
    sleep 0.05
  done
}

(
  pg_enter 1 'arclog offload --vault ../V %p'
  # The server's user may be unable to reach the build folder.
  install -D "$(command -v arclog)" bin/arclog
  PATH=$PWD/bin:$PATH
  pg_owner arclog init -q --vault V
  pg_start data
  pg_bench -i -s 1
  pg_owner "$PG_BIN/pg_basebackup" -D backup -X none -c fast -N
  pg_bench -n -c 4 -t 400
  wanted=$(fingerprint)
  moment=$(pg_value -c 'select clock_timestamp()')
  pg_sql -c 'update pgbench_accounts set abalance = 0' -c 'truncate pgbench_history'
  pg_flush data
  pg_stop data
  arclog verify -q --vault V

  recover past "recovery_target_time = '$moment'"
  expect "the data at $moment" "$wanted" "$(fingerprint)"
  expect "files left in pg_wal" "" "$(find past/pg_wal -name '.arclog*')"
  pg_bench -n -c 4 -t 200
  wanted=$(fingerprint)
  pg_flush past
  pg_stop past
  expect "timelines" "1 2" "$(arclog verify --vault V --json | jq -r '[.logs[].timeline] | join(" ")')"

  label=$(basename V/*.backup.arcz .arcz)
  arclog expire --vault V --keep-count 1 --floor "$label" --confirm
  expect "the oldest segment" "V/${label%%.*}.arcz" "$(printf '%s\n' V/????????????????????????.arcz | head -n 1)"
  recover latest "archive_mode = off"
  expect "the data on the new timeline" "$wanted" "$(fingerprint)"
  pg_stop latest

  victim=$(printf '%s\n' V/00000001????????????????.arcz | grep -A3 "${label%%.*}" | tail -n 1)
  mv "$victim" sound
  for fault in missing damaged; do
    [[ $fault == missing ]] || { head -c 300 sound && printf 'bit rot' && tail -c +308 sound; } >"$victim"
    expect "a recovery over a $fault segment" stopped "$(recover $fault "archive_mode = off" || echo stopped)"
    grep -q 'FATAL: .*could not restore file.*exit code 200' $fault.log
  done
)
