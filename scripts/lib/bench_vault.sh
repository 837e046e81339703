# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# The vault beside pgBackRest, on a real disk, one process for each segment as a server runs them.

# Each of these acts on all of the segments in data/pg_wal, for the tool that $1 names.
push_all() {
  local segment
  for segment in "${segments[@]}"; do
    if [[ $1 == arclog* ]]; then
      $1 offload -q --vault "${2:-store}" "data/pg_wal/$segment"
    else
      $1 archive-push "$PWD/data/pg_wal/$segment"
    fi
  done
}

get_all() {
  local segment
  for segment in "${segments[@]}"; do
    rm -f data/pg_wal/RECOVERYXLOG
    if [[ $1 == arclog* ]]; then
      $1 restore --vault "${2:-store}" "$segment" data/pg_wal/RECOVERYXLOG
    else
      $1 archive-get "$segment" "$PWD/data/pg_wal/RECOVERYXLOG"
    fi
  done
}

# each KEY: the time under KEY for one segment, in milliseconds.
each() { awk -v time="${best[$1]}" -v count=${#segments[@]} 'BEGIN { printf "%.1f", time / count / 1000 }'; }

beside_pgbackrest() {
  local run tool
  local -A stored commands=([arclog]=arclog ["pgBackRest, gzip (default)"]=pgbackrest
    ["pgBackRest, zstd"]="pgbackrest --compress-type=zst")
  for ((run = 0; run < runs; run++)); do
    for tool in "${!commands[@]}"; do
      rm -rf store
      cp -a stanza store
      arclog init -q --vault store
      sync
      timed "in $1 $tool" out push_all "${commands[$tool]}"
      stored[$tool]=$(find store -name '0000000*' -type f -printf '%s\n' | awk '{ n += $1 } END { print n }')
      timed "out $1 $tool" out get_all "${commands[$tool]%% *}"
      cmp data/pg_wal/RECOVERYXLOG "data/pg_wal/${segments[-1]}"
    done
  done
  for tool in arclog "pgBackRest, gzip (default)" "pgBackRest, zstd"; do
    echo "| $1 | $tool | $((${stored[$tool]} / ${#segments[@]} / 1024)) | $(each "in $1 $tool") | $(each "out $1 $tool") |"
  done
}

# fill VAULT COUNT NAME_FORMAT FILE...: adds links to the files, under new names.
fill() {
  arclog init -q --vault "$1"
  perl -e '($vault, $count, $format, @files) = @ARGV;
    link $files[$_ % @files], sprintf("$vault/$format.arcz", $_) or die "$!\n" for 1 .. $count' "$@"
}

in_a_full_vault() {
  local run vault
  for run in 1 2 3; do arclog compress -q "data/pg_wal/${segments[0]}" -o "filler$run"; done
  fill full 100000 '00000001000001%010X' filler?
  arclog init -q --vault empty
  for ((run = 0; run < runs; run++)); do
    for vault in empty full; do
      rm -rf "$vault/.arclog" "$vault"/0000000100000000*
      sync
      timed "in $vault" out push_all arclog $vault
      timed "out $vault" out get_all arclog $vault
    done
  done
  printf '\n| Other files in the vault | Offload, ms | Restore, ms |\n|--:|--:|--:|\n'
  echo "| 0 | $(each "in empty") | $(each "out empty") |"
  echo "| 100,000 | $(each "in full") | $(each "out full") |"
}

whole_vault_commands() {
  local run command jobs=("space --json" "space --html" "expire --keep-days 7 --no-floor" "verify -q")
  make-site site 10001 32K 1 365
  rm -f site/*.A001471[12]
  arclog init -q --vault year
  timed "offload site" out arclog offload -q --vault year site
  for ((run = 0; run < runs; run++)); do
    for command in "${jobs[@]}"; do
      # shellcheck disable=SC2086 # The commands are lists of words.
      timed "$command" out arclog $command --vault year
    done
  done
  printf '\n| Command on 10,000 archives | Time, ms |\n|---|--:|\n'
  for command in "offload site" "${jobs[@]}"; do echo "| \`$command\` | $(ms "$command") |"; done
}

bench_vault() (
  make_inputs "$inputs"
  local workload file segments
  disk=$(mktemp -d -p "$inputs")
  trap 'rm -rf "$disk"' EXIT
  # pgBackRest takes only the WAL of a cluster that it knows.
  printf '| Workload | Tool | Stored, KiB | Offload, ms | Restore, ms |\n|---|---|--:|--:|--:|\n'
  for workload in text oltp; do
    rm -rf "${disk:?}"/*
    cd "$disk" || exit
    mkdir -p data/global data/pg_wal stanza
    cp "$inputs/segments-$workload/pg_control" data/global
    segments=()
    for file in "$inputs/segments-$workload"/0*; do
      cp "$file" data/pg_wal
      segments+=("${file##*/}")
    done
    printf '%s\n' '[global]' "repo1-path=$disk/store" "lock-path=$disk/locks" log-level-file=off \
      log-level-console=error '[main]' "pg1-path=$disk/data" >pgbackrest.conf
    export PGBACKREST_CONFIG=$disk/pgbackrest.conf PGBACKREST_STANZA=main
    pgbackrest stanza-create --no-online --repo1-path="$disk/stanza"
    beside_pgbackrest "wal-$workload"
  done
  in_a_full_vault
  whole_vault_commands
)
