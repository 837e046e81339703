#!/usr/bin/env bash
# Shipping through rclone to a real server: SFTP, or what scripts/test-s3 asks for.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/servers.sh
source "$project/scripts/lib/servers.sh"
command -v rclone >/dev/null || skip "there is no rclone"
trap 'kill $(jobs -p) 2>/dev/null || true; server_kill; rm -rf "$scratch"' EXIT
server_enter

code() { "$@" &>said && echo 0 || echo $?; }
stored() { rclone lsf -R --files-only --exclude '/.arclog/incoming/**' "$1" 2>/dev/null | grep -c 'arcz$' || true; }
staged() { rclone lsf -R --files-only "$1" | grep -c incoming || true; }
until_true() {
  local tries=0
  until "$@"; do
    ((++tries < 600)) || { echo "never: $*" >&2; exit 1; }
    sleep 0.1
  done
}
holds() { [[ $(stored "$1") == "$2" ]]; }
is_vault() { [[ $(rclone lsf "$1" 2>/dev/null) == *arclog-vault.json* ]]; }

make-site host 8 1
archives=(host/*.A0*)
arclog init -q --vault V --parity
arclog offload -q --vault V "${archives[@]::4}"

echo "A target that dies in mid-transfer, and returns"
arclog remote add --vault V dr far:site/dr
arclog remote add --vault V near near
RCLONE_BWLIMIT=200k arclog ship --vault V --follow 2>follow.log &
follower=$!
until_true holds near 4
until_true is_vault far:site/dr
sleep 0.7
server_kill
arclog offload -q --vault V "${archives[4]}"
until_true holds near 5
expect "a dead target's lag" 1 "$(code arclog ship status --vault V --max-lag 0)"
expect "a restore from a dead vault" 200 "$(code arclog restore --vault far:site/dr ABSENT out)"
server_start usual
until_true arclog ship status --vault V --max-lag 0 >/dev/null
kill $follower
expect "what is left staged" 0 "$(staged far:site/dr)"
arclog verify -q --vault far:site/dr
mkdir temporary
codes=$(TMPDIR=$PWD/temporary env --default-signal arclog print --vault far:site/dr | true; echo "${PIPESTATUS[0]}")
expect "the end of a reader whose pipe is closed, and what it leaves" "141 " "$codes $(ls -A temporary)"
expect "an absent file" 1 "$(code arclog restore --vault far:site/dr ABSENT out)"
expect "an absent vault" 200 "$(code arclog restore --vault far:site/none ABSENT out)"

echo "A full target"
server_kill
server_start full
arclog remote add --vault V dr far:site/dr --sync -f
cp "${archives[5]}" .
expect "a synchronous offload" 4 "$(code arclog offload --vault V --rm "${archives[5]##*/}")"
expect "a full target" 4 "$(code arclog ship --vault V)"
expect "files at each" "5 6" "$(stored far:site/dr) $(stored near)"
server_kill
server_start usual
arclog offload -q --vault V --rm "${archives[5]##*/}"
expect "files after a synchronous offload" 6 "$(stored far:site/dr)"
arclog remote add --vault V dr far:site/dr -f

echo "A copy that is corrupted on its way, and one that rots"
mkdir faulty
cat >faulty/rclone <<SCRIPT
#!/bin/sh
$(command -v rclone) "\$@" || exit
[ "\$1" = copy ] || exit 0
for last; do :; done
$(command -v rclone) copyto --ignore-times spoilt "\$last/${archives[6]##*/}.arcz"
SCRIPT
chmod +x faulty/rclone
arclog offload -q --vault V "${archives[@]:6}" host/DB2P.dsnju004.txt
spoil() { cp "V/$1.arcz" spoilt && printf rot | dd of=spoilt bs=1 seek=5000 conv=notrunc status=none; }
spoil "${archives[6]##*/}"
expect "a corrupted copy" 4 "$(PATH=$PWD/faulty:$PATH code arclog ship --vault V --to dr)"
grep -q 'checksum at the target did not match' said
expect "files without it" 8 "$(stored far:site/dr)"
arclog ship -q --vault V
spoil "${archives[1]##*/}"
rclone copyto --ignore-times spoilt "far:site/dr/${archives[1]##*/}.arcz"
expect "a rotten copy" "5 3" "$(code arclog ship --vault V --check) $(code arclog verify --vault far:site/dr)"
rclone cat "far:site/dr/${archives[1]##*/}.arcz" | cmp - spoilt
arclog repair -q --vault far:site/dr
arclog ship -q --vault V --check

echo "A cascade of three sites, the last one encrypted and so with no common hash"
export RCLONE_CONFIG_SAFE_TYPE=crypt RCLONE_CONFIG_SAFE_REMOTE=far:site/safe
RCLONE_CONFIG_SAFE_PASSWORD=$(rclone obscure "$server_secret")
export RCLONE_CONFIG_SAFE_PASSWORD
arclog ship -q --vault near --to safe:third --prefix PLEX1
expect "the third site" "8 null" "$(arclog space --vault safe:third --json | jq -r '"\(.archives) \(.free_size)"')"
arclog ship -q --vault safe:third --strip-prefix PLEX1 --to back
diff -r -x .arclog V back

echo "Credentials"
secret=$(rclone obscure "wrong$server_secret")
expect "a wrong password" 4 "$(code arclog ship --vault V --to ":sftp,host=127.0.0.1,port=$server_port,user=arclog,pass=$secret:site/x")"
expect "a secret to keep" 2 "$(code arclog remote add --vault V leak ":sftp,host=127.0.0.1,pass=$secret:x")"
expect "files that show it" "" "$(grep -rlF -e "$secret" -e "$server_secret" said follow.log V || true)"

echo "The drill: the primary is lost"
arclog dr-prep -q --vault V -o wanted
rm -r V near back
arclog dr-prep -q --vault far:site/dr -o dr
cmp {wanted,dr}/DB2P.dsnju003.txt
mkdir upload
grep '^    arclog restore' dr/DB2P.runbook.md | (cd upload && sh -e)
for file in upload/*; do cmp "$file" "host/${file##*/}"; done
arclog restore -q --vault safe:third --source PLEX1 -o all
diff -r -x '*.txt' host all
