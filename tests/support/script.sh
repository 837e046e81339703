# shellcheck shell=bash
# Sourced by the tests that run the built program. Their one argument is the build folder.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export project
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

skip() { echo "skipped: $*"; exit 77; }

# expect WHAT WANTED ACTUAL
expect() {
  [[ $2 == "$3" ]] || { printf '%s: wanted\n%s\nbut got\n%s\n' "$@" >&2; exit 1; }
}

# round_trip FILE: leaves FILE.arcz.
round_trip() {
  arclog compress -qf "$1"
  arclog decompress "$1.arcz" -o - | cmp - "$1"
}
