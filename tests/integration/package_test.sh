#!/usr/bin/env bash
# package_test.sh BUILD [--fetch]: cmake --install and the Debian package each give a product that
# works outside the checkout. With --fetch, so does FetchContent, which builds the last commit anew.
build=$(realpath "$1") fetch=${2:-}
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
examples=$project/scripts/examples/read-log
make-site logs 3 1
arclog compress -q --rm logs/*4712
records=$(arclog print logs --count)
urid=$(arclog print logs --backward -n 1 --json | jq -r .urid)

# check_examples FOLDER CMAKE_OPTION...
check_examples() {
  cmake -S "$examples" -B "$1" -G Ninja "${@:2}" >/dev/null
  cmake --build "$1" >/dev/null
  expect "records" "$records" "$("$1/count-records" logs)"
  expect "the last unit" "$(arclog print logs --urid "$urid" --json | jq -r .rba | tac)" "$("$1/last-unit" logs)"
}

completed() (
  # shellcheck source=/dev/null
  source "$1/share/bash-completion/completions/arclog"
  COMP_WORDS=(arclog "${@:2}") COMP_CWORD=$(($# - 1))
  _arclog
  echo "${COMPREPLY[*]}"
)

check_prefix() {
  local flags package
  expect "the program's records" "$records" "$("$1/bin/arclog" print logs --count)"
  check_examples "$1.example" -DCMAKE_PREFIX_PATH="$1"

  package=$(find "$1" -name arclog.pc)
  expect "the version" "arclog $(pkg-config --modversion "$package")" "$("$1/bin/arclog" --version)"
  read -ra flags < <(pkg-config --cflags --libs "$package")
  cc "$examples/count_records.c" "${flags[@]}" -o count
  expect "records, by pkg-config" "$records" "$(LD_LIBRARY_PATH=$(pkg-config --variable libdir "$package") ./count logs)"

  expect "faults in the man pages" "" "$(groff -man -ww -z "$1"/share/man/man1/* 2>&1)"
  groff -man -Tascii -P-cbou "$1/share/man/man1/arclog-bsds-rename.1" >page
  grep -q -e '--copy' page
  expect "commands" "changes convert" "$(completed "$1" ch) $(completed "$1" con)"
  expect "a group's commands" "reconcile rename" "$(completed "$1" bsds re)"
  expect "options" "--codec --consumer" "$(completed "$1" compress log --co) $(completed "$1" capture apply --con)"
}

cmake --install "$build" --prefix prefix >/dev/null
check_prefix "$PWD/prefix"

if command -v dpkg-deb >/dev/null; then
  cpack --config "$build/CPackConfig.cmake" -B package >/dev/null
  [[ $(dpkg-deb --field package/*.deb Depends) == *libxxhash* ]]
  dpkg-deb --extract package/*.deb root
  check_prefix "$PWD/root/usr"
fi

if [[ $fetch == --fetch ]]; then
  check_examples fetched -DARCLOG_GIT="file://$project" -DARCLOG_TAG="$(git -C "$project" rev-parse HEAD)"
  expect "the fetched program's records" "$records" "$(fetched/_deps/arclog-build/arclog print logs --count)"
fi
