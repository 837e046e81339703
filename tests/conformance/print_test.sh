#!/usr/bin/env bash
# print agrees with the independent simulator's truth, and reads the real record and wrappers.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
shared=$project/../shared
[[ -x $shared/corpus/make-db2z ]] || skip "there is no ../shared"

for dialect in basic ext-a ext-b; do
  "$shared/corpus/make-db2z" $dialect --dialect $dialect --workload night --members 2 --archives 2 --mib 1
  arclog compress -q --rm $dialect/*4711
  while read -r name records; do
    expect "records of $dialect/$name" "$records" "$(arclog print --count "$dialect/$name"*)"
  done < <(jq -r '.archives[] | "\(.name) \(.records)"' $dialect/truth.json)
  expect "all records of $dialect" "$(jq '[.archives[].records] | add' $dialect/truth.json)" "$(arclog print --json $dialect | wc -l)"
  expect "units of $dialect" "$(jq -c '[.committed, .aborted, .inflight]' $dialect/truth.json)" \
    "$(arclog print --summary --json $dialect | jq -c '[.committed, .aborted, ([.inflight[].urid] | sort)]')"
done

# The record goes at its own RBA in an interval of fillers. The source cuts its LRSN, but states it.
python3 - "$shared/samples/db2z-record/records.jsonl" <<'PYTHON'
import json, struct, sys
sample = json.loads(open(sys.argv[1]).readline())
rba, lrsn = int(sample["rba"], 16), bytes.fromhex(sample["expect"]["lrsn"])
real = bytearray(70)
for part in sample["fragments"]:
    real[part["offset"]:part["offset"] + len(part["hex"]) // 2] = bytes.fromhex(part["hex"])
real[30:36] = lrsn
def filler(size, previous):
    return (struct.pack(">HHHH14xBB6x", size, previous, 0x10, 6, 5, 38) + lrsn).ljust(size, b"\0")
first = rba % 4096 - 0x2F
interval = (filler(first, 0) + filler(0x2F, first) + real).ljust(4075, b"\0")
open("real", "wb").write(interval + struct.pack(">5xH", rba % 4096) + (rba & ~4095).to_bytes(6, "big") + lrsn + bytes(2))
PYTHON
expect "the real record" \
  "$(jq -r '.rba as $rba | .expect | [$rba, .urid, .lrsn, .dbid, .obid, .page, .clr, "0600"] | @tsv' "$shared/samples/db2z-record/records.jsonl")" \
  "$(arclog print real --json --dbid 10B | jq -r '[.rba[8:], .urid[8:], .lrsn[2:14], .dbid, .obid, .page, .clr, .type] | @tsv')"
arclog print real --dbid 10B | grep -q 'UPDATE NOT IN-PLACE'

cd "$shared/samples/transfer"
for tape in test_tape.aws test_tape.het; do
  expect "labels of $tape" "PYTHON.XMI.SEQ XMILIB 4" "$(arclog unwrap $tape --json | jq -r '"\(.[0].name) \(.[0].volume) \(length)"')"
  arclog unwrap $tape --file 1 -o - | cmp - <(arclog unwrap test_seq.xmi -o -)
done
arclog unwrap test_tape.het --file 4 -o - | cmp - <(arclog unwrap test_tape.aws --file 4 -o -)
