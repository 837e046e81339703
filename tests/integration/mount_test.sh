#!/usr/bin/env bash
# Real clients read mounted archives.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
[[ -w /dev/fuse ]] || skip "there is no /dev/fuse"
make-site plain 3 9
arclog init -q --vault V
arclog offload -q --vault V plain/*471[12]
printf 'bit rot' | dd of=V/DB2P.ARCHLOG1.A0004712.arcz bs=1 seek=5000 conv=notrunc status=none
mkdir mnt V/late
arclog mount --vault V mnt 2>refusal || skip "$(cat refusal)"
trap 'fusermount3 -uq mnt || true; rm -rf "$scratch"' EXIT

cmp {plain,mnt}/DB2P.ARCHLOG1.A0004711 &
cmp <(tac plain/DB2P.ARCHLOG1.A0004711) <(tac mnt/DB2P.ARCHLOG1.A0004711)
wait $!
expect "a damaged block" "Input/output error" "$(LC_ALL=C cat mnt/*4712 2>&1 >part | sed 's/.*: //')"
expect "bytes from it" 0 "$(stat -c %s part)"
cmp -i 8MiB {plain,mnt}/DB2P.ARCHLOG1.A0004712
expect "writing" refused "$(touch mnt/new 2>/dev/null || echo refused)"
chmod a+rx .
((EUID != 0)) || expect "another user" refused "$(runuser -u nobody -- ls mnt 2>/dev/null || echo refused)"

arclog offload -q --vault V plain/*4713
cmp {plain,mnt}/DB2P.ARCHLOG1.A0004713
head -c 300000 plain/*4713 >V/late/growing
expect "a file that is half there" growing "$(ls mnt/late)"
tail -c +300001 plain/*4713 >>V/late/growing
ls mnt/late >/dev/null
until cmp -s plain/*4713 mnt/late/growing; do ((++tries < 100)) && sleep 0.1 || exit 1; done
rm -r V/late
if [[ -x $PG_BIN/initdb ]]; then
  record_wal wal 1 pg_bench -i -s 1
  arclog offload -q --vault V --source pg wal
  segments=(wal/*)
  dump() { "$PG_BIN/pg_waldump" -p "$1" "${segments[0]#*/}" "${segments[-2]#*/}" 2>/dev/null || true; }
  dump wal >wanted
  [[ -s wanted ]]
  dump mnt/pg | cmp - wanted
fi
fusermount3 -u mnt

arclog mount -f V mnt &
until mountpoint -q mnt; do sleep 0.02; done
kill $!
wait $!
expect "the folder after SIGTERM" "" "$(ls mnt)"
