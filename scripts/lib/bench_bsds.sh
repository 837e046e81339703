# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# The BSDS commands on long listings.

bench_bsds() (
  cd "$work" || exit
  local count command run commands=(
    "bsds list DB2P.dsnju004.txt"
    "bsds reconcile --bsds DB2P.dsnju004.txt --listcat DB2P.listcat.txt"
    "bsds import DB2P.dsnju004.txt -qfo db2p.json"
    "bsds reconcile --bsds db2p.json --listcat DB2P.listcat.txt"
  )
  for count in 10000 100000; do
    make-site . $((count + 1)) 0
    for ((run = 0; run < runs; run++)); do
      for command in "${commands[@]}"; do
        # shellcheck disable=SC2086 # The commands are lists of words.
        timed "$count $command" out arclog $command
      done
    done
  done
  printf '| Command | 10,000 a copy, ms | 100,000 a copy, ms |\n|---|--:|--:|\n'
  for command in "${commands[@]}"; do
    echo "| \`$command\` | $(ms "10000 $command") | $(ms "100000 $command") |"
  done
)
