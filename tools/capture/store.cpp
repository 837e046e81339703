#include "tools/capture/store.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "codec/base/error.h"
#include "codec/base/folder.h"
#include "codec/base/quotes.h"
#include "codec/base/version.h"

namespace arclog::capture {
namespace {

constexpr u64 kVersion = 1;

/// IBM's names, in IBM's order. `BLOB` stands for its FOR BIT DATA.
constexpr const char* kSchema = R"(
create table IBMSNAP_UOW (
  IBMSNAP_UOWID BLOB not null, IBMSNAP_COMMITSEQ BLOB not null, IBMSNAP_LOGMARKER TEXT not null,
  IBMSNAP_AUTHTKN TEXT not null, IBMSNAP_AUTHID TEXT not null,
  IBMSNAP_REJ_CODE TEXT not null default ' ', IBMSNAP_APPLY_QUAL TEXT not null default ' ',
  primary key (IBMSNAP_COMMITSEQ)) without rowid;
create table IBMSNAP_REGISTER (
  SOURCE_OWNER TEXT not null, SOURCE_TABLE TEXT not null,
  SOURCE_VIEW_QUAL INTEGER not null default 0, GLOBAL_RECORD TEXT not null default 'N',
  SOURCE_STRUCTURE INTEGER not null default 1, SOURCE_CONDENSED TEXT not null default 'Y',
  SOURCE_COMPLETE TEXT not null default 'Y', CD_OWNER TEXT, CD_TABLE TEXT, PHYS_CHANGE_OWNER TEXT,
  PHYS_CHANGE_TABLE TEXT, CD_OLD_SYNCHPOINT BLOB, CD_NEW_SYNCHPOINT BLOB,
  DISABLE_REFRESH INTEGER not null default 0, CCD_OWNER TEXT, CCD_TABLE TEXT,
  CCD_OLD_SYNCHPOINT BLOB, SYNCHPOINT BLOB, SYNCHTIME TEXT, CCD_CONDENSED TEXT, CCD_COMPLETE TEXT,
  ARCH_LEVEL TEXT not null default '0801', DESCRIPTION TEXT, BEFORE_IMG_PREFIX TEXT,
  CONFLICT_LEVEL TEXT default '0', CHG_UPD_TO_DEL_INS TEXT default 'N', CHGONLY TEXT default 'N',
  RECAPTURE TEXT default 'Y', OPTION_FLAGS TEXT not null default 'NNNN',
  STOP_ON_ERROR TEXT default 'Y', STATE TEXT default 'I', STATE_INFO TEXT,
  unique (SOURCE_OWNER, SOURCE_TABLE, SOURCE_VIEW_QUAL));
create table IBMSNAP_RESTART (
  MAX_COMMITSEQ BLOB not null, MAX_COMMIT_TIME TEXT not null, MIN_INFLIGHTSEQ BLOB not null,
  CURR_COMMIT_TIME TEXT not null, CAPTURE_FIRST_SEQ BLOB not null);
create table IBMSNAP_PRUNE_SET (
  TARGET_SERVER TEXT not null, APPLY_QUAL TEXT not null, SET_NAME TEXT not null, SYNCHTIME TEXT,
  SYNCHPOINT BLOB not null, unique (TARGET_SERVER, APPLY_QUAL, SET_NAME));
create table ARCLOG_COLUMNS (
  CD_TABLE TEXT not null, PLACE INTEGER not null, NAME TEXT not null, TYPE INTEGER not null,
  PRECISION INTEGER not null, SCALE INTEGER not null, KEYSEQ INTEGER not null, SINCE BLOB not null,
  VALUE_COLUMN TEXT not null, BEFORE_COLUMN TEXT not null,
  primary key (CD_TABLE, PLACE));
create table ARCLOG_BATCHES (COMMITSEQ BLOB primary key, CAPTURED INTEGER not null) without rowid;
create table ARCLOG_IMAGES (
  PAGE INTEGER not null, GENERATION INTEGER not null, IMAGES BLOB, unique (PAGE, GENERATION));
create index ARCLOG_GENERATIONS on ARCLOG_IMAGES (GENERATION, PAGE);
create table ARCLOG_STATE (VERSION INTEGER not null, STATE TEXT);
)";

std::string ready(FileSystem& files, const Path& path, bool creates) {
  if (!path.empty() && creates) {
    create_private(files, path);
  } else if (!path.empty() && !present(path)) {
    throw Error(Fault::absent, path.string() + ": no such file");
  }
  return path;
}

}  // namespace

std::array<u8, 16> stored(Seq seq) {
  std::array<u8, 16> bytes{};
  store_big<u64>(&bytes[8], seq.step);
  store_big<u16>(bytes.data(), seq.point.high);
  store_big<u64>(&bytes[2], seq.point.low);
  return bytes;
}

Seq seq_at(const sqlite::Statement& row, int column) {
  const auto kind = row.kind(column);
  if (kind == sqlite::Statement::Kind::null) {
    return {};
  }
  const Bytes bytes = row.bytes(column);
  require(kind == sqlite::Statement::Kind::blob && bytes.size() == 16,
          "a SYNCHPOINT in the capture database is not a BLOB like an IBMSNAP_COMMITSEQ");
  return {{load_big<u16>(bytes.data()), load_big<u64>(&bytes[2])},
          load_big<u64>(&bytes[8]) & Seq::kLastStep};
}

std::string quoted(std::string_view name) { return in_quotes(name, '"'); }

void create_private(FileSystem& files, const Path& path) {
  if (!present(path)) {
    const Descriptor file(files, files.open(path, O_WRONLY | O_CREAT, 0600));
    if (file.number() < 0) {
      throw_errno("create " + path.string());
    }
    sync_folder(files, folder_of(path));
  }
}

std::string Registration::cd_columns() const {
  std::string list = "IBMSNAP_COMMITSEQ, IBMSNAP_INTENTSEQ, IBMSNAP_OPERATION, ARCLOG_ABSENT";
  for (const Columns& it : columns) {
    list += fmt::format(", {}, {}", capture::quoted(it.value), capture::quoted(it.before));
  }
  return list;
}

Store::Store(FileSystem& files, const Path& path, bool creates)
    : database_(ready(files, path, creates),
                path.empty() ? "a temporary database" : path.string()) {
  database_.execute("pragma synchronous = full; pragma cache_size = -32768");
  if (creates && !database_.has_table("ARCLOG_STATE")) {
    database_.execute(
        fmt::format("pragma page_size = 16384; pragma journal_mode = wal; begin; {}"
                    "insert into ARCLOG_STATE values ({}, null); commit",
                    kSchema, kVersion));
  }
  if (!database_.has_table("ARCLOG_STATE")) {
    throw Error(Fault::damaged, database_.label() + ": it is no capture database");
  }
  sqlite::Statement row = database_.prepare("select VERSION from ARCLOG_STATE");
  require_version(database_.label(), row.step() ? static_cast<u64>(row.integer(0)) : 0, kVersion);
  database_.execute("pragma journal_size_limit = 67108864");
}

std::optional<State> Store::read_state() {
  sqlite::Statement row = database_.prepare("select STATE from ARCLOG_STATE where STATE not null");
  return row.step() ? std::optional(
                          concerning(database_.label(), [&] { return parse_state(row.text(0)); }))
                    : std::nullopt;
}

void Store::write_state(const State& state) {
  database_.run("update ARCLOG_STATE set STATE = ?", to_text(state));
}

std::vector<Registration> Store::registrations() {
  std::vector<Registration> all;
  sqlite::Statement columns = database_.prepare(
      "select NAME, TYPE, PRECISION, SCALE, KEYSEQ, SINCE, VALUE_COLUMN, BEFORE_COLUMN from "
      "ARCLOG_COLUMNS where CD_TABLE = ? "
      "order by PLACE");
  for (sqlite::Statement row =
           database_.prepare("select SOURCE_OWNER, SOURCE_TABLE, CD_TABLE, BEFORE_IMG_PREFIX, "
                             "CD_OLD_SYNCHPOINT, STATE "
                             "from IBMSNAP_REGISTER where GLOBAL_RECORD = 'N' order by rowid");
       row.step();) {
    Registration it{{std::string(row.text(0)), std::string(row.text(1))},
                    {},
                    std::string(row.text(2)),
                    std::string(row.text(3)),
                    seq_at(row, 4),
                    row.text(5) == "A"};
    it.table.index = all.size();
    for (columns.with(row.text(2)); columns.step();) {
      const auto number = [&](int at) { return static_cast<u32>(columns.integer(at)); };
      require(number(1) <= static_cast<u32>(rows::Type::opaque), "ARCLOG_COLUMNS is damaged");
      if (number(4) != 0) {
        it.table.key.push_back(it.columns.size());
      }
      it.table.columns.push_back({.name = std::string(columns.text(0)),
                                  .type = static_cast<rows::Type>(number(1)),
                                  .precision = number(2),
                                  .scale = number(3),
                                  .key_order = number(4)});
      it.columns.push_back(
          {std::string(columns.text(6)), std::string(columns.text(7)), seq_at(columns, 5)});
    }
    std::ranges::sort(it.table.key, {}, [&](size_t at) { return it.table.columns[at].key_order; });
    all.push_back(std::move(it));
  }
  return all;
}

void Store::clear() {
  for (const Registration& it : registrations()) {
    database_.execute("drop table if exists " + capture::quoted(it.cd_table));
  }
  database_.execute(
      "delete from IBMSNAP_UOW; delete from IBMSNAP_REGISTER; delete from IBMSNAP_RESTART;"
      "delete from ARCLOG_COLUMNS; delete from ARCLOG_BATCHES; delete from ARCLOG_IMAGES;"
      "update IBMSNAP_PRUNE_SET set SYNCHPOINT = zeroblob(16), SYNCHTIME = null");
}

}  // namespace arclog::capture
