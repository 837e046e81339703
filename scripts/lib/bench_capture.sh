# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# Db2 LUW and IBM i logs beside general compressors, and capture and apply.

bench_families() (
  local format files=()
  cd "$work" || exit
  for format in luw:120000 readlog:100000 journal:40000 outfile:20000; do
    make-shop shop "${format#*:}" trade "${format%:*}"
    files+=("$work/${format%:*}")
    mv shop/[SRr]* "${files[-1]}"
  done
  comparison "${files[@]}"
)

bench_capture() (
  local format run changes step rates
  # On a disk, since each commit is synced.
  mkdir -p "$inputs"
  local disk=$inputs/capture
  pg_enter 16 true
  pg_start data
  printf '| Thousands of changes a second | capture | As events | apply to SQLite | To PostgreSQL |\n|---|--:|--:|--:|--:|\n'
  for format in db2z luw readlog journal outfile; do
    rm -rf "$work/shop"
    make-shop "$work/shop" 300000 trade $format 4
    arclog compress -q --rm "$work"/shop/[SRr]*
    local logs=(-q "$work/shop" --catalog "$work/shop/catalog.csv")
    local apply=(arclog capture apply -q --db "$disk/db" --consumer bench --create)
    changes=$(arclog changes "${logs[@]}" --json | wc -l)
    for ((run = 0; run < (runs + 1) / 2; run++)); do
      rm -rf "$disk"
      mkdir "$disk"
      timed "$format tables" "$work/out" arclog capture "${logs[@]}" --db "$disk/db"
      timed "$format events" "$work/out" arclog capture "${logs[@]}" --db "$disk/state" --format debezium -o "$disk/events"
      timed "$format sqlite" "$work/out" "${apply[@]}" --sqlite "$disk/copy"
      timed "$format postgres" "$work/out" "${apply[@]}" --postgres postgres --schema "$format$run"
    done
    rates=
    for step in tables events sqlite postgres; do rates+=" $((changes * 1000 / ${best[$format $step]})) |"; done
    echo "| $format |$rates"
  done
  rm -rf "$disk"
)
