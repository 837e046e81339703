#!/usr/bin/env bash
# WAL from a real server restores exactly, and is described as pg_waldump describes it.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
[[ -x $PG_BIN/initdb ]] || skip "PostgreSQL is not installed"

workload() {
  pg_bench -i -s 1
  pg_sql -c checkpoint
  pg_bench -n -c 4 -t 300
  pg_sql -c 'begin; savepoint a; create table t as select 1 n; rollback to a; commit'
  pg_sql -c 'select pg_switch_wal()' -c 'set wal_compression = on' -c checkpoint \
    -c 'update pgbench_accounts set abalance = 1 where aid % 50 = 0'
}
record_wal wal 1 workload

segments=(wal/*)
expect "a plain check" 0 "$(arclog verify --json wal | jq 'map(select(.ok | not)) | length')"
# The first three hex digits of an LSN's low half name its 1 MiB segment here.
"$PG_BIN/pg_waldump" "${segments[0]}" "${segments[-1]}" 2>/dev/null |
  sed -E 's|.* lsn: 0/(...).*|\1|' | uniq -c | awk '{print $2, $1}' >wanted || true
for segment in "${segments[@]}"; do round_trip "$segment"; done
expect "records in each segment" "$(cat wanted)" \
  "$(arclog info --json wal/*.arcz | jq -r '.[] | select(.records > 0) | "\(.start_rba[12:15]) \(.records)"')"

ours=$(cat wal/*.arcz | wc -c)
theirs=$(zstd -3 -c "${segments[@]}" | wc -c)
expect "at most half of zstd's $theirs bytes, in $ours" 1 $((ours * 2 < theirs))

arclog print --json wal/*.arcz | jq -r '"\(.rmgr) \(.length) \(.xid) \(.lsn)"' >printed
{ "$PG_BIN/pg_waldump" "${segments[0]}" "${segments[-1]}" 2>/dev/null || true; } |
  awk -F '[ ,]+' '{ sub(/^rmgr: /, ""); sub(/len \(rec\/tot\): *[0-9]+\//, ""); print $1, $2, $4, $6 }' |
  cmp - printed
