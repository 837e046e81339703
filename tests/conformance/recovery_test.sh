#!/usr/bin/env bash
# The listings and restart decks of an independent simulator's subsystems agree with its truth.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
simulator=$project/../shared/corpus/make-db2z
[[ -x $simulator && -f /usr/share/ieee-data/oui.csv ]] || skip "the simulator or its data is absent"

for dialect in basic ext-a ext-b; do
  for members in 1 2; do
    site=$dialect$members
    "$simulator" "$site" --dialect $dialect --members $members --archives 2 --mib 1 --seed 5$members
    arclog compress -q --rm "$site"/*.A0004712
    arclog dr-prep -q --bsds "$site"/*.dsnju004.txt --archives "$site" -o "$site.out" --json >plan
    wanted=$(python3 -c '
import json, sys
ends = {a["member"]: a for a in json.load(open(sys.argv[1]))["archives"]}.values()
width = 12 if sys.argv[2] == "basic" else 20
if len(ends) == 1:
    print("ENDRBA=%0*X" % (width, int(next(iter(ends))["end_rba"], 16) + 1))
else:
    print("ENDLRSN=%0*X" % (width, min(int(a["end_lrsn"], 16) for a in ends) - 1))' "$site/truth.json" $dialect)
    expect "$site restart" "$wanted" "$(grep -hoE 'CREATE,END[A-Z]+=[0-9A-F]+' "$site.out"/*.txt | cut -d, -f2 | uniq)"
    expect "$site archives" \
      "$(jq -c '.archives[] | [.name, .start_rba[-12:], .end_rba[-12:]]' "$site/truth.json")" \
      "$(arclog bsds list --json "$site.out"/*.json |
        jq -c '.archives[] | select(.copy == 1) | [.dsname, .start_rba[-12:], .end_rba[-12:]]')"
    [[ $members == 2 ]] || expect "$site units" "$(jq -c '[.inflight[][-12:]] | sort' "$site/truth.json")" \
      "$(jq -c '[.members[0].in_flight[][-12:]]' plan)"
    arclog bsds reconcile --archives "$site" --bsds "$site.out"/*.json
  done
done
