#!/usr/bin/env bash
# changes agrees with the independent simulator's truth, and CMPSC with what Hercules expands.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
shared=$project/../shared
[[ -x $shared/corpus/make-db2z ]] || skip "there is no ../shared"

for sample in "$shared"/samples/cmpsc/*.cmp; do
  arclog dict expand --dictionary "${sample%.cmp}.edict" "$sample" | cmp - "$shared/samples/cmpsc/plain.bin"
done

for run in basic,online,3 basic,night,1 basic,compressed,2 ext-a,online,1 ext-a,night,2 ext-a,compressed,1 \
  ext-b,online,2 ext-b,night,1 ext-b,compressed,2; do
  IFS=, read -r dialect workload members <<<"$run"
  "$shared/corpus/make-db2z" "$run" --dialect "$dialect" --workload "$workload" --members "$members" \
    --archives 2 --mib 1 --changes --seed "${SEED:-1}"
  arclog init -q --vault "$run.vault"
  arclog offload -q --vault "$run.vault" "$run"/*.A0*
  # Only the current ones: offload has harvested the others.
  jq -r '.dictionaries // [] | group_by(.psid)[] | last | "\(.dbid) \(.psid) \(.from_lrsn) \(.file)"' "$run/truth.json" |
    while read -r dbid psid from file; do
      arclog dict add --vault "$run.vault" --dbid "$dbid" --psid "$psid" --from-lrsn "$from" "$run/$file"
    done
  arclog changes -q --vault "$run.vault" --catalog "$run/catalog.csv" --json >got
  python3 "$project/tests/support/row_checks.py" same "$run/catalog.csv" "$run/changes.jsonl" got
done
