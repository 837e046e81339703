# shellcheck shell=bash
# The inputs of scripts/bench.
# shellcheck source=scripts/lib/postgres.sh
source "$(dirname "${BASH_SOURCE[0]}")/postgres.sh"

wal_load() { pg_bench -i -s 4; }

# Just after a checkpoint, the first change to each page logs its image.
wal_images() {
  pg_bench -i -s 10
  pg_forget
  pg_bench -n -c 8 -t 1000
}

wal_oltp() {
  pg_bench -i -s 1
  pg_forget
  pg_bench -n -M prepared -c 8 -t 12000
}

# Invoices to the real names and addresses of the IEEE's public register of vendors.
wal_text() {
  pg_sql <<'SQL'
create table vendor(id serial primary key, register text, code text, name text, address text);
\copy vendor(register, code, name, address) from '/usr/share/ieee-data/oui.csv' csv header
create table invoice(id bigserial primary key, vendor int, issued timestamptz default now(),
                     amount numeric(11, 2), paid boolean default false, name text, address text);
create index on invoice(vendor);
SQL
  cat >invoice.sql <<'SQL'
\set vendor random_zipfian(1, 30000, 1.01)
\set cents random(100, 900000)
begin;
insert into invoice(vendor, amount, name, address)
  select id, :cents / 100.0, name, address from vendor where id = :vendor returning id \gset
update invoice set paid = true where id = :id - 500;
commit;
SQL
  pg_forget
  pg_bench -n -M prepared -c 8 -t 9000 -f invoice.sql
}

# Page images of those invoices and of their indexes.
wal_rows() {
  wal_text
  pg_bench -n -M prepared -c 8 -t 16000 -f invoice.sql
  pg_forget
  pg_sql -c 'update invoice set amount = 0 where id % 40 = 0' -c checkpoint \
    -c 'update invoice set amount = 1 where id % 50 = 1'
}

with_control() {
  "$@"
  cp data/global/pg_control archive
}

# make_inputs FOLDER: keeps what is there already. wal-NAME is the second segment of a workload.
make_inputs() {
  local name size dialect segments
  mkdir -p "$1"
  for name in "extended 64 extended" "basic 64 basic" "1mib 1 extended" "256mib 256 extended"; do
    read -r name size dialect <<<"$name"
    [[ -f $1/db2z-$name ]] || make-sample "$1/db2z-$name" "$size" 1 "$dialect"
  done
  for name in oltp text rows images load; do
    [[ ! -d $1/segments-$name ]] || continue
    record_wal "$1/segments-$name" 16 with_control "wal_$name"
    segments=("$1/segments-$name"/0*)
    ln -f "${segments[1]}" "$1/wal-$name"
    rm "${segments[-1]}" # It is not full.
  done
}
