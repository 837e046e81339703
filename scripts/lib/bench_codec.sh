# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# The codec beside general compressors.
declare -A size

# Name, and the commands that compress and restore. Each writes to standard output.
tools=(
  "arclog|arclog compress -T1 -o -|arclog decompress -T1 -o -"
  "zstd -3|zstd -3 --single-thread --no-asyncio -c|zstd -d --no-asyncio -c"
  "arclog max|arclog compress -T1 --codec max -o -|arclog decompress -T1 -o -"
  "lz4|lz4 -c|lz4 -dc"
  "gzip -6|gzip -6 -c|gzip -dc"
  "xz -6|xz -6 -T1 -c|xz -dc"
)

# compare FILE: one row for each tool. The tools take turns, so that noise hits all alike.
compare() (
  local tool name pack unpack run
  taskset -cp "$core" $BASHPID >/dev/null
  cp "$1" "$work/input"
  for ((run = 0; run < runs; run++)); do
    for tool in "${tools[@]}"; do
      IFS='|' read -r name pack unpack <<<"$tool"
      [[ $run == 0 || $name != @(xz|gzip)* ]] || continue
      # shellcheck disable=SC2086 # The commands are lists of words.
      timed "in $name" "$work/packed" $pack "$work/input"
      # shellcheck disable=SC2086
      timed "out $name" "$work/back" $unpack "$work/packed"
      cmp "$work/input" "$work/back"
      size[$name]=$(stat -c %s "$work/packed")
    done
  done
  for tool in "${tools[@]}"; do
    name=${tool%%|*}
    LABEL=${1##*/} awk -v name="$name" -v bytes="$(stat -c %s "$1")" -v stored="${size[$name]}" \
      -v pack="${best[in $name]}" -v unpack="${best[out $name]}" 'BEGIN {
        printf "| %s | %s | %.2f | %.0f | %.0f |\n", name == "arclog" ? ENVIRON["LABEL"] : "", name,
          bytes / stored, bytes / pack, bytes / unpack }'
  done
)

comparison() {
  printf '| Input | Tool | Ratio | Compress, MB/s | Restore, MB/s |\n|---|---|--:|--:|--:|\n'
  for file; do compare "$file"; done
}

bench_codec() {
  make_inputs "$inputs"
  comparison "$inputs"/{db2z-extended,db2z-basic,db2z-1mib,wal-oltp,wal-text,wal-rows,wal-images,wal-load}

  rm -f "${work:?}"/*
  cp "$inputs/db2z-256mib" "$work/large"
  for ((run = 0; run < runs; run++)); do
    for threads in 1 2; do
      timed "in $threads" "$work/large.arcz" arclog compress -T$threads "$work/large" -o -
      timed "out $threads" "$work/back" arclog decompress -T$threads "$work/large.arcz" -o -
    done
    timed cat "$work/part" arclog cat "$work/large.arcz" --offset 100M --length 4K
    timed info "$work/part" arclog info "$work/large.arcz"
  done
  printf '\n| Threads | Compress, MB/s | Restore, MB/s |\n|--:|--:|--:|\n'
  for threads in 1 2; do
    echo "| $threads | $((256 * 2 ** 20 / ${best[in $threads]})) | $((256 * 2 ** 20 / ${best[out $threads]})) |"
  done
  printf '\n| Command | Time, ms |\n|---|--:|\n'
  printf '| %s | %s |\n' "cat of 4 KiB" "$(ms cat)" info "$(ms info)"

  printf '\n| Stream | Threads | Compress, peak MiB | Restore, peak MiB |\n|---|--:|--:|--:|\n'
  for copies in 1 16; do
    for threads in 1 2; do
      for ((copy = 0; copy < copies; copy++)); do cat "$work/large"; done |
        command time -f %M -o "$work/in" arclog compress -T$threads |
        command time -f %M -o "$work/out" arclog decompress -T$threads >/dev/null
      echo "| $((copies * 256)) MiB | $threads | $(($(<"$work/in") / 1024)) | $(($(<"$work/out") / 1024)) |"
    done
  done
}
