#!/usr/bin/env bash
# Archives from an independent simulator restore exactly, and are described as its truth says.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
simulator=$project/../shared/corpus/make-db2z
[[ -x $simulator && -f /usr/share/ieee-data/oui.csv ]] || skip "the simulator or its data is absent"

for case in "basic online 1" "ext-a compressed 2" "ext-b night 2"; do
  read -r dialect workload members <<<"$case"
  "$simulator" "$dialect" --dialect "$dialect" --workload "$workload" --members "$members" \
    --archives 3 --mib 1 --seed 11
  for log in "$dialect"/*.ARCHLOG1.*; do round_trip "$log"; done
  facts='{name, member, records, start_rba, end_rba, start_lrsn, end_lrsn}'
  expect "$case" "$(jq "def wide(fill): if length == 12 then \"00\" + . + fill else . end;
      .archives[] | .start_lrsn |= wide(\"000000\") | .end_lrsn |= wide(\"FFFFFF\") | $facts" \
    "$dialect/truth.json")" "$(arclog info --json "$dialect"/*.arcz | jq ".[] | $facts")"
done
