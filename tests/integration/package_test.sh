#!/usr/bin/env bash
# The example programs build against the installed package, and read what print reads.
build=$(realpath "$1")
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
cmake --install "$build" --prefix prefix >/dev/null
cmake -S "$project/scripts/examples/read-log" -B example -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" >/dev/null
cmake --build example >/dev/null

make-site logs 3 1
arclog compress -q --rm logs/*4712
expect "records" "$(arclog print logs --count)" "$(example/count-records logs)"
urid=$(arclog print logs --backward -n 1 --json | jq -r .urid)
expect "the last unit" "$(arclog print logs --urid "$urid" --json | jq -r .rba | tac)" "$(example/last-unit logs)"
