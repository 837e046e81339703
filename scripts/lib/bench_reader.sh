# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# The library, print and the mount, beside decompress.

quietly() { "$@" >/dev/null; }
through_a_pipe() { "$@" | cat >/dev/null; }

# speed KEY FILE: in MB of that file a second.
speed() { echo $(($(stat -c %s "$2") / ${best[$1]})); }

scans() {
  local input threads run
  printf '| Input | Threads | decompress to a file | To nowhere | Records forward | Backward |\n|---|--:|--:|--:|--:|--:|\n'
  for input in db2z wal; do
    for threads in 1 2; do
      for ((run = 0; run < runs; run++)); do
        timed "$input $threads" out quietly arclog decompress -T$threads $input.arcz -o -
        timed "$input $threads file" back arclog decompress -T$threads $input.arcz -o -
        timed "$input $threads forward" out bench-reader forward $threads $input.arcz
        timed "$input $threads backward" out bench-reader backward $threads $input.arcz
      done
      echo "| $input | $threads | $(speed "$input $threads file" $input) | $(speed "$input $threads" $input) |" \
        "$(speed "$input $threads forward" $input) | $(speed "$input $threads backward" $input) |"
    done
  done
}

printing() {
  local run command records middle
  records=$(arclog print --count db2z.arcz)
  middle=$(arclog print db2z.arcz --json --from 3C182000000 -n 1 | cut -d '"' -f 12)
  printf '\n| print, on one thread | Time, ms | Records of the log a second |\n|---|--:|--:|\n'
  for command in --json --summary "--json --from $middle --to $middle" "--json --obid 99"; do
    for ((run = 0; run < runs; run++)); do
      # shellcheck disable=SC2086 # The commands are lists of words.
      timed "$command" out quietly arclog print -T1 db2z.arcz $command
    done
    echo "| \`${command//$middle/T}\` | $(ms "$command") | $(awk -v n="$records" -v t="${best[$command]}" 'BEGIN { printf "%.1f million", n / t }') |"
  done
}

random_reads() {
  local logs mode median worst
  make-site site 10001 32K
  rm -f site/*.A001471[12]
  find site -name '*.A0*' -exec arclog compress -q --rm {} +
  printf '\n| Archives | Read at a random RBA | Median, ms | Worst of 201, ms |\n|---|---|--:|--:|\n'
  for logs in "site|10,000 of 32 KiB" "db2z.arcz|one of 256 MiB"; do
    for mode in record interval; do
      read -r median worst < <(bench-reader $mode 1 "${logs%|*}")
      best[median]=$median best[worst]=$worst
      echo "| ${logs#*|} | $mode | $(ms median) | $(ms worst) |"
    done
  done
}

mounted() {
  local run
  mkdir mnt
  for ((run = 0; run < runs; run++)); do
    arclog mount db2z.arcz mnt
    timed mount out quietly cat mnt/db2z
    fusermount3 -u mnt
    timed piped out through_a_pipe arclog decompress db2z.arcz -o -
    timed file back arclog decompress db2z.arcz -o -
  done
  printf '\n| 256 MiB, on two threads | MB/s |\n|---|--:|\n'
  echo "| \`cat\` from a new mount | $(speed mount db2z) |"
  echo "| \`decompress\` into a pipe to \`cat\` | $(speed piped db2z) |"
  echo "| \`decompress\` into a file | $(speed file db2z) |"
}

bench_reader() (
  make_inputs "$inputs"
  cd "$work" || exit
  cp "$inputs/db2z-256mib" db2z
  cat "$inputs"/segments-oltp/0* >wal
  arclog compress -q db2z wal
  scans
  printing
  random_reads
  [[ ! -w /dev/fuse ]] || mounted
)
