#!/usr/bin/env bash
# What only a whole process shows: pipes, signals and resource limits.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
make-sample log 20

arclog compress < <(cat log) | tee piped.arcz | arclog decompress | cmp - log
arclog compress -T1 < <(cat log) | cmp - piped.arcz
expect "info through a pipe" "$(arclog info --json piped.arcz | jq '.[0].records')" \
  "$(arclog info --json - < <(cat piped.arcz) | jq '.[0].records')"
arclog cat - --offset 9000000 --length 100 < <(cat piped.arcz) |
  cmp - <(arclog cat log --offset 9000000 --length 100)

mkdir out
mkfifo feed
set -m # Without job control, a background job ignores SIGINT.
for signal in INT TERM HUP; do
  env --default-signal arclog compress feed -o out/x.arcz &
  exec 3>feed
  cat log >&3
  expect "unfinished outputs" 1 "$(find out -type f | wc -l)"
  kill -s "$signal" $!
  code=0
  wait $! || code=$?
  exec 3>&-
  expect "exit code after SIG$signal" $((128 + $(kill -l "$signal"))) "$code"
  expect "files after SIG$signal" "" "$(ls -A out)"
done

code=0
(ulimit -f 100 && arclog compress log -o out/x.arcz) || code=$?
expect "exit code at a file size limit" 4 "$code"
expect "files after a failed write" "" "$(ls -A out)"

code=0
arclog decompress piped.arcz -o /dev/full || code=$?
expect "exit code on a full device" 4 "$code"
