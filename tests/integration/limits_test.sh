#!/usr/bin/env bash
# Input past each limit of docs/limits.md is refused in little memory, and with little work.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"

# refused MESSAGE WORD...
refused() {
  local code=0
  (ulimit -v 262144 -t 5 && arclog "${@:2}") >/dev/null 2>message || code=$?
  expect "the exit code of ${*:2}: $(cat message)" 2 $code
  grep -q -e "$1" message || { cat message && exit 1; }
}

make-site site 2 16K
make-shop shop 10
arclog bsds import -q site/*.dsnju004.txt -o inventory
arclog init -q --vault vault
truncate -s 1025M text
truncate -s 2M settings
arclog compress -q text
if truncate -s 4097G log; then
  refused '4096 GiB' compress log
  refused '4096 GiB' info log
  refused '4096 GiB' verify log
  refused '4096 GiB' space --estimate log
  refused '4096 GiB' offload --vault vault log
fi
for file in text text.arcz; do
  refused '1024 MiB' bsds list $file
  refused '1024 MiB' bsds apply inventory $file
  refused '1024 MiB' bsds reconcile --bsds inventory --listcat $file
  refused '1024 MiB' bsds add-archive inventory --messages $file
  refused '1024 MiB' changes shop -T1 --catalog $file
done
refused ' 1 MiB' dr-prep --bsds inventory --archives site -T1 -o dr --site settings
refused ' 1 MiB' standards shop -T1 --thresholds settings
refused ' 1 MiB' changes shop -T1 --catalog shop/catalog.csv --layout /dev/zero
refused ' 1 MiB' dict add --store store --dbid 1 --psid 2 --from-lrsn 00E398A435FC36A8F000 settings
refused '1024 at most' compress -T1025 settings

make-shop many 50001 one-unit
refused '50,000' audit many -T1 --catalog many/catalog.csv --html -o page.html
{ head -n 1 shop/catalog.csv && seq 999 | xargs -I {} sed -n '2s/,ID,1,/,C{},{},/p' shop/catalog.csv | sed 's/,N,1,/,N,0,/'; } >wide.csv
refused 998 capture shop -T1 --catalog wide.csv --db capture.db

{ printf 'a.%.0s' {1..200000} && echo 'a = 1'; } >deep.toml
refused 20,000 standards shop -T1 --thresholds deep.toml
refused 20,000 dr-prep --bsds inventory --archives site -T1 -o dr --site deep.toml
{ head -n 1 shop/catalog.csv && head -c 20M /dev/zero | tr '\0' ,; } >long.csv
refused ' 1 MiB' changes shop -T1 --catalog long.csv
awk 'NR == 1 { print $0 ",FROM_RBA,TO_RBA" } NR == 2 { for (i = 1; i <= 1001; i++) printf "%s,%012X,%012X\n", $0, 2 * i, 2 * i + 1 }' \
  shop/catalog.csv >versions.csv
refused 1,000 changes shop -T1 --catalog versions.csv
awk 'BEGIN { for (i = 1; i <= 10001; i++) printf " CHECKPT STARTRBA=%X,ENDRBA=%X,TIME=20270021113240\n", 2 * i, 2 * i + 1 }' >deck
refused 10,000 bsds apply inventory deck
awk '{ text = text $0 "\n" } END { for (i = 1; i <= 1001; i++) { map = text; gsub(/DB2P/, "D" i, map); printf "%s", map } }' \
  site/*.dsnju004.txt >maps.txt
refused 1,000 bsds list maps.txt
