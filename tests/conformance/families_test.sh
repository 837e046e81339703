#!/usr/bin/env bash
# The real Db2 LUW rows and IBM i journal entries read as their sources state.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
samples=$project/../shared/samples
[[ -d $samples ]] || skip "the samples are absent"
header=TBCREATOR,TBNAME,TBSPACEID,TABLEID,NAME,COLNO,COLTYPE,LENGTH,SCALE,NULLS

python3 - "$samples" <<'PYTHON'
import struct, sys

def lines(name):
    return [bytes.fromhex(line) for line in open(f"{sys.argv[1]}/{name}")]

def record(lsn, previous, kind, body):
    size = 24 + len(body)
    return struct.pack("<QIiIHHQQ", lsn, size, 0, size, kind, 2, previous, 77) + body

with open("readlog", "wb") as out:
    for at, data in enumerate(lines("db2-luw/emp_resume-9.7-user-data.hex")):
        row = struct.pack("<4H", 0, 8 + len(data), 1, 15) + data
        head = struct.pack("<BB5HHIH", 1, 162, 2, 4, 0, len(row), 0, at, 0, 0)
        out.write(record(1000 + 200 * at, 1000 * at, 0x4E, head + row))
    out.write(record(1400, 1200, 0x84, struct.pack("<QH", 1390549296, 6) + b"DB2V97"))
open("entries", "wb").write(b"".join(lines("ibmi-journal/ordinary-cdc-excerpt.hex")))
PYTHON

printf '%s\n' $header "S,R,2,4,"{"EMPNO,0,CHARACTER,6,0,N","FORMAT,1,VARCHAR,10,0,N","RESUME,2,CLOB,5120,0,Y"} >luw.csv
expect rows "000030|ascii|This is the first resume
000050|ascii|This is the second resume" \
  "$(arclog changes readlog --catalog luw.csv --json | jq -r '.after | join("|")')"

printf '%s\n' $header "DCOA1107,"{A,B}",,,ID,1,INTEGER,4,0,N" >ibmi.csv
round_trip entries
expect entries "insert B 3, update A 1 4, delete A 2, insert A 5, truncate A, insert A 10, insert B 100, insert B 200" \
  "$(arclog changes entries.arcz --catalog ibmi.csv --json |
    jq -sr 'map([.op, .table, .before.ID, .after.ID | values] | join(" ")) | join(", ")')"
expect ends '["QSQJRN0002",24,"QSQJRN0003",80]' \
  "$(arclog info --json entries.arcz | jq -c '.[] | [.start_receiver, .start_sequence, .end_receiver, .end_sequence]')"
