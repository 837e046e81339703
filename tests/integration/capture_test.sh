#!/usr/bin/env bash
# Each family's archives go through offload, capture, apply and expire into real databases, with
# kills along the way.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
RANDOM=${SEED:-1}
query='select id, customer, placed, status, total, item from orders order by id'

killed() {
  "$@" &
  sleep "0.0$((RANDOM % 6))$((RANDOM % 10))"
  kill -KILL $!
  wait $! 2>/dev/null || expect "the end of $*" 137 $?
}

# replicate FORMAT TARGET...
replicate() {
  local name=$scratch/$1 file
  local logs=(-q --vault "$name.vault" --catalog "$name/catalog.csv" --commit-interval 0)
  local capture=(arclog capture "${logs[@]}" --db "$name.db" --prune-interval 0)
  local events=(arclog capture "${logs[@]}" --db "$name.events.db" --format debezium -o "$name.jsonl")
  local apply=(arclog capture apply -q --db "$name.db" --consumer copy --create "${@:2}")
  make-shop "$name" $((30000 / ${SLOWDOWN:-1})) trade "$1" 6
  arclog init -q --vault "$name.vault"
  for file in "$name"/[A-Zr]*[0-9]*; do
    arclog offload -q --vault "$name.vault" "$file"
    killed "${capture[@]}" --follow
    killed "${capture[@]}" --follow
    killed "${events[@]}" --follow
    [[ ${file##*/} == *0[1-3]* ]] || { "${capture[@]}" && "${events[@]}"; }
    [[ $(arclog hold list --vault "$name.vault" | grep -c capture-) == 2 ]] || continue
    killed "${apply[@]}" --follow
    killed "${apply[@]}" --follow
    arclog expire -q --vault "$name.vault" --keep-count 1 --no-floor --confirm >/dev/null
  done
  "${capture[@]}"
  "${events[@]}"
  "${apply[@]}"
  "${capture[@]}"
  expect "rows that pruning left" 0 "$(sqlite3 "$name.db" 'select count(*) from CD_ORDERS')"
  (($(find "$name.vault" -name '*.arcz' | wc -l) < 4))
  rows() { cut -d '{' -f 2- | sed -E 's/.*"before":/"before":/; s/(,"source".*|\})$//'; }
  cmp <(rows <"$name.jsonl") <(arclog changes -q "$name" --catalog "$name/catalog.csv" --json | rows)
}

if [[ ! -x $PG_BIN/initdb ]]; then
  skip "there is no PostgreSQL"
fi
replicate outfile --sqlite copy.db
sqlite3 copy.db "$query" | cmp - outfile/orders.txt
(
  pg_enter 16 true
  pg_start data
  for format in db2z luw readlog journal; do
    replicate $format --postgres dbname=postgres --schema $format
    pg_value -c "set search_path = $format" -c "$query" | cmp - "$scratch/$format/orders.txt"
  done

  cd "$scratch"
  make-shop odd 300 any-text
  checks() { python3 "$project/tests/support/row_checks.py" "$1" odd/catalog.csv "${@:2}"; }
  arclog capture -q odd --catalog odd/catalog.csv --db odd.db
  checks schema postgres | pg_sql
  apply=(arclog capture apply -q --db odd.db --consumer odd --schema '' --postgres)
  pg_sql -c 'insert into orders (id) values (200)'
  expect "a row in the way" 5 "$("${apply[@]}" postgres 2>errors || echo $?)"
  grep -q 'insert of SHOP.ORDERS.*duplicate key' errors
  pg_sql -c 'delete from orders where id = 200'
  "${apply[@]}" postgres
  arclog changes -q odd --catalog odd/catalog.csv --json >truth
  cmp <(checks final truth | sort) <(checks query postgres | pg_value | sort)
  expect "a broken URI" 2 "$("${apply[@]}" 'postgresql://me:s3cret@[' 2>errors || echo $?)"
  expect "passwords shown" 0 "$(grep -c s3cret errors)"
)
