#!/usr/bin/env bash
# The GNU parallel recipe stores everything, and can be run again.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
command -v parallel >/dev/null || skip "there is no GNU parallel"
export PARALLEL_HOME=$scratch
make-site "old; logs" 250 32K
arclog init -q --vault "the vault"
arclog offload -q --vault "the vault" "old; logs"/*.A00048*
for _ in 1 2; do
  "$project/scripts/examples/backfill-parallel" "the vault" "old; logs" --jobs 3 >report 2>/dev/null
  expect report "$(find "old; logs" -type f | wc -l) files checked: ok" "$(tail -1 report)"
done
