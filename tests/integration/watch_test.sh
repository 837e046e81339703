#!/usr/bin/env bash
# offload --watch takes finished files, and only those.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
make-site logs 6 1
name() { echo "DB2P.ARCHLOG1.A000471$1"; }
send() { cp "$1" "in/$2.tmp" && mv "in/$2.tmp" "in/$2"; }
await() {
  for ((tries = 0; tries < 600; tries++)); do
    ! "$@" || return 0
    sleep 0.05
  done
  cat messages >&2
  return 1
}

arclog init -q --vault V
mkdir in
cp "logs/$(name 1)" in
exec 3>"in/$(name 5)" # A transfer that began before the watch, and has stalled.
head -c 8192 "logs/$(name 5)" >&3
arclog offload --vault V --watch in 2>messages 3>&- &
trap 'kill %1; rm -rf "$scratch"' EXIT
await test ! -e "in/$(name 1)"

head -c 8192 "logs/$(name 4)" >"in/$(name 4)" # One that died.
cp "logs/$(name 6)" "in/$(name 6).tmp"
ln -s "$PWD/messages" in/link
send "logs/$(name 2)" "$(name 1)"
send logs/DB2P.listcat.txt "$(name 3)"
send "logs/$(name 2)" "$(name 2)"
await grep -q "$(name 4): it was written under this name" messages
expect "stored" "$(name 1).arcz $(name 2).arcz" "$(cd V && echo *.arcz)"
expect "set aside" "$(name 1) $(name 3)" "$(cd in/rejected && echo *)"
cmp "in/rejected/$(name 1)" "logs/$(name 2)"

arclog offload --vault V --watch in --once 2>&1 | grep "$(name 4): it was written under this name"

mv V/arclog-vault.json marker
send "logs/$(name 3)" "$(name 3)"
await grep -q 'is no vault' messages
mv marker V/arclog-vault.json
cmp "in/$(name 3)" "logs/$(name 3)"
send "logs/$(name 3)" "$(name 3)"
send "logs/$(name 4)" "$(name 4)"
tail -c +8193 "logs/$(name 5)" >&3
exec 3>&-
mv "in/$(name 5)" in/done.tmp
mv in/done.tmp "in/$(name 5)"
mv "in/$(name 6).tmp" "in/$(name 6)"
await test ! -e "in/$(name 6)"
expect "archives" 6 "$(arclog verify --vault V --json | jq 'select(.ok) | .files')"
