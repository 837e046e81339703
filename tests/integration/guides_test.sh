#!/usr/bin/env bash
# The manual is true: its examples run, its synopses name real options, and its links lead somewhere.
build=$(realpath "$1")
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$project/scripts/lib/postgres.sh"
diff "$project/docs/commands.md" "$build/manual/commands.md"
pg_enter 1 true
trap 'cd / && pg_leave; rm -rf "$scratch"' EXIT

pg_start data
pg_sql -c 'create database dwh'
export RCLONE_CONFIG=/dev/null RCLONE_CONFIG_{DR,S3}_TYPE=alias RCLONE_CONFIG_DR_REMOTE=dr-site RCLONE_CONFIG_S3_REMOTE=cloud

# What a page takes for granted. Commands with a catalog get the shop, and others the bank.
furnish() {
  make-site bank/archive 3 128K
  make-shop shop/archive 100
  mkdir dr-site cloud upload overflow
  cp bank/archive/*4711 bank/archive/*.dsnju004.txt shop/archive/catalog.csv .
  arclog bsds import -q DB2P.dsnju004.txt -o db2p.json
  arclog init -q --vault shop/vault
  arclog offload -q --vault shop/vault shop/archive/SHOP.*
  arclog decompress -q "$project/tests/golden/1/small/het.record.arcz" -o ARC017.het
  sed -n '/^job_card/,/^\[members/p' "$project/docs/recovery.md" | grep -v '^source' >site.toml
  case $1 in
    reading.md) rm ./*4711 ;;
    shipping.md) arclog init -q --vault bank/vault && arclog offload -q --vault bank/vault bank/archive ;;
    luw.md)
      make-shop luw 100 trade luw 2
      arclog init -q --vault bank/vault
      arclog offload -q --vault bank/vault --source db2inst1.SAMPLE.NODE0000 luw/S*
      ;;
  esac
}

check_synopsis() {
  local command word
  read -ra command < <(grep -oE '^arclog( [a-z][a-z0-9-]*)+' <<<"$1")
  "${command[@]}" --help >help
  while read -r word; do
    grep -qE -e " ${word}[ ,]" help || { echo "$word is no option in: $1" && exit 1; }
  done < <(grep -oP '(?<![\w-])--?[a-zA-Z][a-z-]*' <<<"$1")
}

examples=0
for page in "$project"/README.md "$project"/docs/*.md; do
  mkdir "$scratch/${page##*/}"
  cd "$scratch/${page##*/}"
  while read -r -u 3 line; do
    if [[ $line =~ [[]|[.]{3}|\ (DIR|FILE|INVENTORY)( |$) ]]; then
      check_synopsis "$line"
      continue
    fi
    [[ -d bank ]] || furnish "${page##*/}"
    [[ $line == *--catalog* ]] && world=shop || world=bank
    line=$(sed -E "s# /(archive|vault)# $world/\1#g; s# /(upload|overflow)# \1#; s# --follow##" <<<"$line")
    code=0
    bash -c "$line" >output 2>&1 || code=$?
    [[ $line == *'# exits with 1'* ]] && wanted=1 || wanted=0
    expect "${page##*/}: $line: $(head -c 600 output | tr -d '\0')" "$wanted" $code
    ((++examples))
  done 3< <(grep -E '^ {4,7}arclog ' "$page")

  while IFS='#' read -r file anchor; do
    file=${file:+${page%/*}/$file}
    [[ -e ${file:=$page} ]] || { echo "$page links to $file" && exit 1; }
    [[ -z $anchor ]] || sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] -]//g; s/ /-/g; s/.*/\L&/p}' "$file" | grep -Fx "$anchor" >/dev/null ||
      { echo "$page links to $file#$anchor" && exit 1; }
  done < <(grep -oP '\]\(\K(?!https:)[^)]+' "$page")
done
((examples > 40))
