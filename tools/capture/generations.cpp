#include "tools/capture/generations.h"

namespace arclog::capture {

Generations::Generations(sqlite::Database& database, const State& state)
    : database_(database),
      load_(database.prepare(
          "select IMAGES from ARCLOG_IMAGES where PAGE = ? order by GENERATION desc limit 1")),
      save_(database.prepare("replace into ARCLOG_IMAGES values (?, ?, ?)")),
      open_(static_cast<i64>(state.generation) + 1) {
  database.run("delete from ARCLOG_IMAGES where GENERATION >= ?", open_);
}

void Generations::load(u64 key, Buffer& bytes) {
  if (load_.with(static_cast<i64>(key)).step()) {
    const Bytes found = load_.bytes(0);
    bytes.assign(found.begin(), found.end());
  }
  load_.reset();
}

void Generations::save(u64 key, Bytes bytes) { save_.run(static_cast<i64>(key), open_, bytes); }

// A negative PAGE stands for the end of an epoch.
void Generations::drop(u64 epoch) { save_.run(-static_cast<i64>(epoch), open_, nullptr); }

void Generations::add(rows::ChangeStream& stream) {
  later_.push_back(stream.bookmark());
  ++open_;
}

void Generations::advance(const rows::ChangeStream& stream, State& state) {
  std::map<u32, Rba> limits;
  for (const rows::LogEnd& end : stream.ends()) {
    limits[end.log->plan().member] = stream.oldest_open(*end.log).value_or(reader::kLastRba);
  }
  const auto was = static_cast<i64>(state.generation);
  for (; !later_.empty() &&
         std::ranges::all_of(
             limits,
             [&](const auto& it) { return later_.front().places.at(it.first).from <= it.second; });
       later_.pop_front()) {
    state.restart = later_.front();
    ++state.generation;
  }
  const auto now = static_cast<i64>(state.generation);
  database_.run(
      "delete from ARCLOG_IMAGES where rowid in (select old.rowid from ARCLOG_IMAGES new cross "
      "join "
      "ARCLOG_IMAGES old where new.GENERATION > ?1 and new.GENERATION <= ?2 and old.PAGE = "
      "new.PAGE "
      "and old.GENERATION < new.GENERATION)",
      was, now);
  database_.run(
      "delete from ARCLOG_IMAGES where rowid in (select old.rowid from ARCLOG_IMAGES gone cross "
      "join "
      "ARCLOG_IMAGES old where gone.PAGE < 0 and gone.GENERATION <= ? and old.PAGE >= -gone.PAGE "
      "<< 32 "
      "and old.PAGE < (1 - gone.PAGE) << 32)",
      now);
  database_.run("delete from ARCLOG_IMAGES where PAGE < 0 and +GENERATION <= ?", now);
}

}  // namespace arclog::capture
