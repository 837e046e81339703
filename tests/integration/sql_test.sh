#!/usr/bin/env bash
# In real databases, any text survives redo and undo, and a missed row fails its transaction.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
make-shop odd 300 any-text
make-shop shop 9

checks() { python3 "$project/tests/support/row_checks.py" "$1" "$scratch/odd/catalog.csv" "${@:2}"; }
mine() { arclog "${@:2}" -q "$scratch/$1" --catalog "$scratch/$1/catalog.csv"; }

# replay DIALECT CLIENT...: the client goes on after an error, as the shells do by default.
replay() {
  checks schema "$1" | "${@:2}"
  mine odd sql redo --dialect "$1" --schema '' | "${@:2}"
  checks query "$1" | "${@:2}" | sort | cmp - "$scratch/wanted"
  mine odd sql undo --dialect "$1" --schema '' | "${@:2}"
  expect "rows after undoing all" 0 "$("${@:2}" <<<'select count(*) from orders;')"

  mine shop sql redo --dialect "$1" --schema '' --plan ORDERS | "${@:2}"
  "${@:2}" <<<"update orders set status = 'HELD' where id = (select max(id) - 1 from orders);"
  mine shop sql redo --dialect "$1" --schema '' --plan CLEANUP | "${@:2}" 2>errors || true
  grep -q exactly_one_row errors
  expect "rows after a delete missed one" $(($(wc -l <"$scratch/shop/orders.txt") + 3)) "$("${@:2}" <<<'select count(*) from orders;')"
}

mine odd changes --json >truth
checks final truth | sort >wanted
replay sqlite sqlite3 -cmd 'pragma synchronous = off' shop.db
[[ -x $PG_BIN/initdb ]] || exit 0
(
  pg_enter 16 true
  pg_start data
  replay postgres "$PG_BIN/psql" -XqAt
)
