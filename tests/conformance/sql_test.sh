#!/usr/bin/env bash
# Redo SQL gives the true tables in real databases, and undo SQL brings the purged rows back.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
shared=$project/../shared
[[ -x $shared/corpus/make-db2z ]] || skip "there is no ../shared"
"$shared/corpus/make-db2z" night --workload night --members 2 --archives 2 --mib 2 --changes

checks() { python3 "$project/tests/support/row_checks.py" "$1" "$scratch/night/catalog.csv" "${@:2}"; }
script() { arclog sql "$@" -q "$scratch/night" --catalog "$scratch/night/catalog.csv" --schema ''; }

# replay DIALECT CLIENT...
replay() {
  checks schema "$1" | "${@:2}"
  script redo --dialect "$1" | "${@:2}"
  checks query "$1" | "${@:2}" | sort | cmp - "$scratch/wanted"
  script undo --dialect "$1" --plan PURGE -o undo.sql -f
  "${@:2}" <undo.sql
  checks query "$1" | "${@:2}" | sort | cmp - "$scratch/unpurged"
}

checks final night/changes.jsonl | sort >wanted
checks final night/changes.jsonl PURGE | sort >unpurged
(($(wc -l <unpurged) > $(wc -l <wanted)))
expect "a script without the other member" 3 \
  "$(arclog sql redo night/DBP1.A* --catalog night/catalog.csv --table ORDERS >/dev/null 2>&1 || echo $?)"
replay sqlite sqlite3 -bail -cmd 'pragma synchronous = off' night.db
[[ -x $PG_BIN/initdb ]] || exit 0
(
  pg_enter 16 true
  pg_start data
  replay postgres pg_value
)
