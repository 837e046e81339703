#!/usr/bin/env bash
# Real listing fragments, console messages, decks and a LISTCAT are read as their sources state.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
samples=$project/../shared/samples
[[ -d $samples ]] || skip "the samples are absent"

# listing KIND: the fragments of that kind, between a header and the real trailer.
listing() {
  echo "LOG MAP OF BSDS DATA SET COPY 1, DSN=DL51.BSDS01"
  echo "ACTIVE LOG COPY 1 DATA SETS"
  cat "$samples"/dsnju004/active-"$1"-*
  echo "ARCHIVE LOG COPY 1 DATA SETS"
  cat "$samples"/dsnju004/archive-"$1"-*
  cut -c2- "$samples"/dsnju004/ddf-*
  cat "$samples"/dsnju004/ccsids-*
}

for kind in datasharing standalone; do
  listing $kind >map
  expect $kind '["000000003ECE4732DFFF","ARX081","2013-03-15T14:53:58.800000Z",true,"REUSABLE","8102","1208"]' \
    "$(arclog bsds list --json map | jq -c '[(.archives[0] | .end_rba, .volume, .end_time, .catalogued),
      .active_logs[0].status, (.members[0] | .ddf.PORT, .ccsids["UNICODE MBCS"])]')"
done

printf 'LOG MAP OF BSDS DATA SET COPY 1, DSN=DB1A.BSDS01\nDATA SHARING MODE IS ON\nDSNJ200I\n' >empty
arclog bsds import -q empty -o console.json
code=0
arclog bsds add-archive console.json "$samples"/console/dsnj003i-* || code=$?
expect "a cut message" 1 $code
expect message '["DSNC510.ARCHLOG1.A0000003","00000000000001D4FFFF","00AE3C45273A77FFFFFF","SCR03"]' \
  "$(arclog bsds list --json console.json | jq -c '.archives[] | [.dsname, .end_rba, .end_lrsn, .volume]')"

for deck in db2-crestart-examples.txt mq-v7-recovery-statements.txt mq-csqju003-newlog-archive.jcl; do
  arclog bsds apply --dry-run empty "$samples/decks/$deck"
done
expect "IBM's example that breaks its own rule" 1 \
  "$(tail -2 "$samples/decks/mq-active-examples.txt" | arclog bsds apply --dry-run empty - 2>&1 | grep -c DSNJ438I)"

rba=0
arclog bsds import -q empty -o catalog.json
for name in GONE BIND; do
  printf 'NEWLOG DSNAME=AWS.M2.CARDDEMO.%s,COPY1VOL=V,UNIT=3390,\n CATALOG=YES,STARTRBA=%d000,ENDRBA=%dFFF\n' \
    $name $((++rba)) "$rba"
done | arclog bsds apply catalog.json -
expect LISTCAT "DELETE DSNAME=AWS.M2.CARDDEMO.GONE" \
  "$(arclog bsds reconcile --bsds catalog.json --listcat "$samples"/idcams/listcat-* --deck - | xargs)"
