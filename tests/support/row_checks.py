"""Checks on JSON lines of changes, for the tests' scripts.

    row_checks.py same CATALOG TRUTH GOT    the two agree, but for the order of tied commits
    row_checks.py schema CATALOG DIALECT    prints CREATE TABLE statements
    row_checks.py final CATALOG TRUTH [PLAN]  prints each table's last rows, without PLAN's changes
    row_checks.py query CATALOG DIALECT     prints SQL whose result is those lines
"""
import collections
import csv
import json
import sys

command, catalog, *rest = sys.argv[1:]
tables = collections.defaultdict(list)
for line in csv.DictReader(open(catalog)):
    tables[line["TBNAME"]].append(line)


def read(path):
    return [json.loads(line) for line in open(path, encoding="utf-8")]


def key_columns(table):
    return [c["NAME"] for c in sorted(tables[table], key=lambda c: int(c["KEYSEQ"])) if c["KEYSEQ"] != "0"]


def key(change, side):
    row = change[side]
    return row and (change["table"], *(row[name] for name in key_columns(change["table"])))


def same(truth_path, got_path):
    truth, got = read(truth_path), read(got_path)
    assert truth and len(truth) == len(got), f"{len(got)} changes, not {len(truth)}"
    assert all(a["time"] <= b["time"] for a, b in zip(got, got[1:])), "commits are out of order"
    for group_of in (lambda c: c["member"], lambda c: key(c, "before") or key(c, "after")):
        for wanted, found in zip(*(sorted(changes, key=group_of) for changes in (truth, got))):
            assert wanted.items() <= found.items(), f"wanted\n{wanted}\nbut got\n{found}"


def column_type(column, dialect):
    kind = column["COLTYPE"]
    if kind.endswith(("INT", "INTEGER")):
        return "bigint"
    kinds = {"DECIMAL": f"numeric({column['LENGTH']},{column['SCALE']})", "DATE": "date", "TIMESTMP": "timestamp"}
    return kinds.get(kind, "text") if dialect == "postgres" else "text"


def schema(dialect):
    for name, columns in tables.items():
        fields = ", ".join(f"{c['NAME']} {column_type(c, dialect)}" for c in columns)
        print(f"create table {name} ({fields}, primary key ({', '.join(key_columns(name))}));")


def final(truth_path, without=None):
    rows = {}
    for change in read(truth_path):
        if change["plan"] != without:
            rows.pop(key(change, "before"), None)
            if change["after"]:
                rows[key(change, "after")] = change["after"]
    for (table, *_), row in rows.items():
        print(table, *("-" if value is None else str(value).encode().hex() for value in row.values()))


def query(dialect):
    def as_hex(column):
        name = column["NAME"]
        if dialect == "sqlite":
            return f"iif({name} is null, '-', lower(hex({name})))"
        text = f"to_char({name}, 'YYYY-MM-DD HH24:MI:SS.US')" if column["COLTYPE"] == "TIMESTMP" else f"{name}::text"
        return f"coalesce(encode(convert_to({text}, 'UTF8'), 'hex'), '-')"

    for name, columns in tables.items():
        print("select", " || ' ' || ".join([f"'{name}'", *map(as_hex, columns)]), f"from {name};")


{"same": same, "schema": schema, "final": final, "query": query}[command](*rest)
