#include "tools/capture/consumers.h"

#include <fmt/format.h>

namespace arclog::capture {

std::vector<std::string> stale_tables(const std::vector<Registration>& registered, Seq synchpoint) {
  std::vector<std::string> labels;
  for (const Registration& it : registered) {
    if (synchpoint < it.old_synchpoint) {
      labels.push_back(it.table.label());
    }
  }
  return labels;
}

std::vector<Consumer> read_consumers(Store& store) {
  sqlite::Database& database = store.database();
  const std::vector<Registration> registered = store.registrations();
  sqlite::Statement lag = database.prepare(
      "select (julianday(SYNCHTIME) - julianday(IBMSNAP_LOGMARKER)) * 86400 from IBMSNAP_REGISTER, "
      "(select * from IBMSNAP_UOW where IBMSNAP_COMMITSEQ > ? order by IBMSNAP_COMMITSEQ limit 1) "
      "where GLOBAL_RECORD = 'Y'");
  std::vector<Consumer> all;
  for (sqlite::Statement row = database.prepare("select APPLY_QUAL, TARGET_SERVER, SYNCHPOINT, "
                                                "SYNCHTIME from IBMSNAP_PRUNE_SET order by 1, 2");
       row.step();) {
    Consumer it{std::string(row.text(0)), std::string(row.text(1)), seq_at(row, 2),
                std::string(row.text(3))};
    const std::array point = stored(it.synchpoint);
    for (const Registration& table : registered) {
      sqlite::Statement count = database.prepare(fmt::format(
          "select count(*) from {} where IBMSNAP_COMMITSEQ > ?", capture::quoted(table.cd_table)));
      it.changes_behind += count.with(point).step() ? static_cast<u64>(count.integer(0)) : 0;
    }
    it.seconds_behind = lag.with(point).step() ? std::max(0.0, lag.real(0)) : 0;
    it.stale = stale_tables(registered, it.synchpoint);
    all.push_back(std::move(it));
  }
  return all;
}

void prune(Store& store, Time expired) {
  sqlite::Database& database = store.database();
  std::optional<Seq> passed;
  for (sqlite::Statement row = database.prepare("select SYNCHPOINT from IBMSNAP_PRUNE_SET");
       row.step();) {
    passed = std::min(passed.value_or(seq_at(row, 0)), seq_at(row, 0));
  }
  sqlite::Statement old =
      database.prepare("select max(COMMITSEQ) from ARCLOG_BATCHES where CAPTURED <= ?");
  old.with(i64{expired.time_since_epoch().count()}).step();
  const std::array limit = stored(std::max(passed.value_or(Seq{}), seq_at(old, 0)));
  old.reset();
  for (const Registration& it : store.registrations()) {
    const std::string rows =
        fmt::format("from {} where IBMSNAP_COMMITSEQ <= ?1", capture::quoted(it.cd_table));
    database.run(
        fmt::format(
            "update IBMSNAP_REGISTER set CD_OLD_SYNCHPOINT = max(CD_OLD_SYNCHPOINT, "
            "(select max(IBMSNAP_COMMITSEQ) {0})) where CD_TABLE = ?2 and exists (select 1 {0})",
            rows),
        limit, it.cd_table);
    database.run("delete " + rows, limit);
  }
  database.run("delete from IBMSNAP_UOW where IBMSNAP_COMMITSEQ <= ?", limit);
  database.run("delete from ARCLOG_BATCHES where COMMITSEQ <= ?", limit);
}

}  // namespace arclog::capture
