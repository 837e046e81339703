#!/usr/bin/env bash
# What format version 1 stored opens whole, and a newer version is refused by its number.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
cp -r "$project"/tests/golden/1/* .

while read -r hash file; do
  expect "$file" "$hash  -" "$(arclog decompress "$file" -o - | sha256sum)"
done <sha256.txt
# A later build may add keys.
arclog info --json small large blocks | jq -e --slurpfile old info.jsonl 'contains($old)' >/dev/null

cd site
arclog bsds list --json inventory.json | jq -e --slurpfile old inventory-list.json 'contains($old[0])' >/dev/null
expect "the dictionaries" "300 7 512" "$(arclog dict list --vault vault --json | jq -r '.[] | "\(.dbid) \(.psid) \(.entries)"')"
expect "the holds" 2 "$(arclog hold list --vault vault --json | jq length)"
rotten=vault/SHOP.ARCHLOG1.A0000002.arcz
printf 'bit rot' | dd of=$rotten bs=1 seek=900 conv=notrunc status=none
expect "the repair" from-parity "$(arclog repair $rotten --json | jq -r '.[0].outcome')"
arclog verify -q --vault vault

capture=(arclog capture -q --vault vault --catalog catalog.csv --db capture.db --start warmns --retention-limit 50000000)
"${capture[@]}"
arclog capture apply -q --db capture.db --consumer copy --sqlite copy.db --create
sqlite3 copy.db 'select id, customer, placed, status, total, item from orders order by id' | cmp - orders.txt

refused() {
  local code=0
  "$@" >/dev/null 2>message || code=$?
  expect "the exit code of $*" 3 $code
  grep -q 'format version 2' message || { cat message && exit 1; }
}
sqlite3 capture.db 'update ARCLOG_STATE set VERSION = 2'
refused "${capture[@]}"
jq '.version = 2' inventory.json >newer.json
refused arclog bsds list newer.json
echo '{"arclog_vault": 2}' >vault/arclog-vault.json
refused arclog verify --vault vault
