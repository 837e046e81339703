# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# Commands at both ends of the sizes that users bring, on a seed that no other part uses.

# scale_table HEADING SETUP SMALL LARGE COMMAND...: SETUP makes the inputs for a size. Each command runs once.
scale_table() {
  local size command
  for size in "$3" "$4"; do
    rm -rf "${work:?}"/*
    "$2" "$size"
    for command in "${@:5}"; do
      timed "$2 $size $command" out bash -c "exec $command >/dev/null"
    done
  done
  printf '\n| Command | %s %s, ms | %s %s, ms |\n|---|--:|--:|\n' "$3" "$1" "$4" "$1"
  for command in "${@:5}"; do
    echo "| \`${command#arclog }\` | $(ms "$2 $3 $command") | $(ms "$2 $4 $command") |"
  done
}

one_log() { make-sample log "$1" 77 random; }

many_logs() {
  make-site site "$1" 40K 77 300
  rm -f "site/DB2P.ARCHLOG1.A$(printf %07d $((4711 + $1)))" # What is left over may hold no record.
  arclog init -q --vault V
}

bench_scale() (
  cd "$work" || exit
  scale_table MiB one_log 1 4096 "zstd -q -3 -T2 log" "zstd -qdc log.zst" "arclog compress -q log" \
    "arclog decompress log.arcz -o -" "arclog verify -q log.arcz" "arclog verify -q log" "arclog info log.arcz" \
    "arclog info log" "arclog cat log.arcz --offset 512K --length 4K" "arclog doctor log.arcz" \
    "arclog print log.arcz --count" "arclog print log.arcz --summary" "arclog print log.arcz --backward -n 1" \
    "arclog standards log.arcz" "arclog space --estimate log"
  scale_table archives many_logs 10 100000 "arclog offload -q --vault V site" "arclog verify -q --vault V" \
    "arclog repair -q --vault V" "arclog info --vault V" "arclog space --vault V" \
    "arclog restore --vault V DB2P.ARCHLOG1.A0004715 -" "arclog print --vault V --backward -n 1" \
    "arclog print --vault V --count" "arclog expire --vault V --keep-days 7 --no-floor" \
    "arclog bsds list site/DB2P.dsnju004.txt"  "arclog ship -q --vault V --to W" \
    "arclog ship status --vault V"
)
