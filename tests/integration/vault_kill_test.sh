#!/usr/bin/env bash
# Jobs that share a vault are killed at random moments.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
RANDOM=1
make-site logs 24 1 1 24
archives=(logs/*.A0*)

# The exit code of a command that is killed after up to $1 microseconds.
killed() { timeout -s KILL "0.$(printf %06d $((RANDOM * 31 % $1 + 1)))" "${@:2}"; }

job() {
  RANDOM=$1
  for file in "${archives[@]}"; do
    if killed 25000 arclog offload -q --vault V --parity "$file"; then echo "${file#*/}"; fi
  done >>acknowledged 2>/dev/null
}

for round in 1 2 3; do
  rm -rf V acknowledged
  arclog init -q --vault V
  job $round &
  job 1$round &
  wait
  while read -r name; do [[ -f V/$name.arcz ]]; done <acknowledged
  for stored in V/*.arcz; do
    [[ ! -e $stored ]] || arclog restore --vault V "$(basename "$stored" .arcz)" - | cmp - "logs/$(basename "$stored" .arcz)"
  done
  arclog offload -q --vault V --parity "${archives[@]}" 2>/dev/null
  arclog verify -q --vault V
done

mv V whole
kept=$(arclog expire --vault whole --keep-count 3 --no-floor --json | jq '24 - (.files | length)')
for ((round = 0; round < 25; round++)); do
  rm -rf V
  cp -al whole V
  killed 12000 arclog expire -q --vault V --keep-count 3 --no-floor --confirm 2>/dev/null || true
  arclog verify -q --vault V
  for file in "${archives[@]: -kept}"; do [[ -f V/${file#*/}.arcz ]]; done
done 2>/dev/null
