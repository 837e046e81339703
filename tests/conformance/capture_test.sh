#!/usr/bin/env bash
# Capture, run after each archive of the independent simulator, gives its true tables. One member
# lags, and updates are completed from rows that earlier runs read.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
shared=$project/../shared
[[ -x $shared/corpus/make-db2z ]] || skip "there is no ../shared"

for run in basic,online,3 ext-a,night,2 ext-b,online,1; do
  IFS=, read -r dialect workload members <<<"$run"
  "$shared/corpus/make-db2z" "$run" --dialect "$dialect" --workload "$workload" --members "$members" \
    --archives 4 --mib 1 --changes --seed "${SEED:-1}"
  checks() { python3 "$project/tests/support/row_checks.py" "$1" "$run/catalog.csv" "${@:2}"; }
  capture=(arclog capture -q --vault "$run.vault" --catalog "$run/catalog.csv" --db "$run.db" --commit-interval 0)
  ((members == 1)) || capture+=(--members "$(seq -s , "$members")")
  apply=(arclog capture apply -q --db "$run.db" --consumer copy --sqlite "$run.copy" --create)
  arclog init -q --vault "$run.vault"
  arclog offload -q --vault "$run.vault" "$run"/*.A0*4711
  for number in 4712 4713 4714; do
    for file in "$run"/*.A0*"$number"; do
      "${capture[@]}"
      "${apply[@]}"
      arclog expire -q --vault "$run.vault" --keep-count 1 --no-floor --confirm >/dev/null
      arclog offload -q --vault "$run.vault" "$file"
    done
  done
  ((members == 1)) || capture+=(--inactive "$(seq -s , "$members")")
  "${capture[@]}"
  "${apply[@]}"
  cmp <(checks final "$run/changes.jsonl" | sort) <(checks query sqlite | sqlite3 "$run.copy" | sort)
done
