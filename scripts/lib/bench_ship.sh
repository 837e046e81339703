# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/bench sets the variables.
# Shipping beside rclone's own copy and check, on a real disk. SERVER=s3 needs SeaweedFS.

copy_and_check() { rclone copy -q "$1" "$2" && rclone check -q "$1" "$2"; }

bench_ship() (
  local run to files
  rm -rf "$inputs/ship"
  mkdir -p "$inputs/ship"
  cd "$inputs/ship" || exit
  trap 'server_kill; rm -rf "$inputs/ship"' EXIT
  server_enter
  mkdir folder
  make-site "$work/site" 1004 1
  make-site "$work/year" 10004 32K 1 365
  for to in site:1000 year:10000; do
    arclog init -q --vault "${to%:*}"
    files=("$work/${to%:*}"/*.A0*)
    arclog offload -q --vault "${to%:*}" "${files[@]::${to#*:}}"
  done
  printf '| Target | Catch up on 1,000, ms | rclone copy and check, ms | Ratio | Nothing to send on 10,000, ms | space on those, ms |\n|---|--:|--:|--:|--:|--:|\n'
  for to in folder far:site; do
    arclog ship -q --vault year --to "$to/year"
    for ((run = 0; run < (runs + 1) / 2; run++)); do
      sync
      timed "$to ship" "$work/out" arclog ship -q --vault site --to "$to/ours$run"
      sync
      timed "$to rclone" "$work/out" copy_and_check site "$to/theirs$run"
      timed "$to idle" "$work/out" arclog ship -q --vault year --to "$to/year"
      timed "$to space" "$work/out" arclog space --json --vault "$to/year"
    done
    echo "| ${to/far:site/$SERVER} | $(ms "$to ship") | $(ms "$to rclone") |" \
      "$(awk "BEGIN { printf \"%.2f\", ${best[$to ship]} / ${best[$to rclone]} }") | $(ms "$to idle") | $(ms "$to space") |"
  done
)
