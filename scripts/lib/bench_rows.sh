# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# Row changes, beside a bare scan of the records.

bench_rows() (
  local run command log=shop/SHOP.ARCHLOG1.A0000001
  local commands=("print --count" standards "changes --json" "audit --csv" "sql redo --dialect postgres")
  cd "$work" || exit
  make-shop shop 300000
  arclog compress -q $log -o shop.arcz
  printf '| On one core | MB of log a second | Against the first |\n|---|--:|--:|\n'
  for ((run = 0; run < runs; run++)); do
    for command in "${commands[@]}"; do
      local catalog=(--catalog shop/catalog.csv)
      [[ $command == print* || $command == standards ]] && catalog=()
      # shellcheck disable=SC2086 # The commands are lists of words.
      timed "$command" out quietly taskset -c "$core" arclog $command -q shop.arcz "${catalog[@]}"
    done
  done
  for command in "${commands[@]}"; do
    echo "| \`$command\` | $(speed "$command" $log) | $(awk "BEGIN { printf \"%.2f\", ${best[${commands[0]}]} / ${best[$command]} }") |"
  done

  make-shop shop 10000000 one-unit
  arclog compress -qf --rm $log -o shop.arcz
  printf '\n| One unit of ten million rows | Seconds | Peak memory, MiB |\n|---|--:|--:|\n'
  for command in "changes --json" "sql undo --dialect postgres"; do
    # shellcheck disable=SC2086
    /usr/bin/time -f '%e %M' -o used arclog $command -q shop.arcz --catalog shop/catalog.csv >/dev/null
    awk -v name="$command" '{ printf "| `%s` | %.1f | %d |\n", name, $1, $2 / 1024 }' used
  done
)
