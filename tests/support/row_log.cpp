#include "tests/support/row_log.h"

#include <fmt/format.h>

#include <algorithm>

namespace arclog::test {

void RowLog::record(Unit& unit, u32 type, const Buffer& body) {
  unit.last = log_.write(type, body, clock += step, unit.urid, unit.last,
                         unit.undo_next.value_or(unit.last));
  unit.undo_next.reset();
}

RowLog::Unit RowLog::begin(const std::string& plan, const std::string& authid) {
  Unit unit{log_.next_rba()};
  record(unit, 0x0020'0001,
         join({Buffer(identity_at), ebcdic(plan + "J", 12), ebcdic(authid, 8), big(clock, 8),
               ebcdic(plan, 8), ebcdic("BATCH", 8), ebcdic("DB2CALL", 32)}));
  return unit;
}

void RowLog::commit(Unit& unit) {
  for (const u32 type : {0x0020'0002U, 0x0020'000CU, 0x0020'0010U}) {
    record(unit, type, Buffer(14));
  }
}

void RowLog::abort(Unit& unit) {
  record(unit, 0x0020'0020, Buffer(14));
  record(unit, 0x0020'0040, Buffer(14));
}

void RowLog::page_record(Unit& unit, u8 subtype, RowId id, const Buffer& rest) {
  record(unit, 0x0600'0000U + subtype,
         join({{0x88},
               big(kShopDbid, 2),
               big(id.psid, 2),
               big(id.page, 4),
               {0},
               log_.rba_bytes(0),
               {0x2D, 0},
               rest}));
}

Buffer RowLog::row(RowId id, const Buffer& data) const {
  return join({{row_flags}, big(data.size() + 6, 2), big(id.psid + 1U, 2), {id.row}, data});
}

void RowLog::change(Unit& unit, RowId id, u8 flags, const Buffer& rest) {
  page_record(unit, 1, id,
              join({big(rest.size() + 8, 2), {flags, id.row}, big(id.psid + 1U, 2), {0, 0}, rest}));
}

void RowLog::insert(Unit& unit, RowId id, const Buffer& data) {
  change(unit, id, 0x41, row(id, data));
}
void RowLog::remove(Unit& unit, RowId id, const Buffer& data) {
  change(unit, id, 0x21, row(id, data));
}

void RowLog::update(Unit& unit, RowId id, const Buffer& before, const Buffer& after, bool whole) {
  Buffer undo = row(id, before);
  Buffer redo = row(id, after);
  const auto same = whole ? 0 : std::ranges::mismatch(undo, redo).in1 - undo.begin();
  undo.erase(undo.begin(), undo.begin() + same);
  redo.erase(redo.begin(), redo.begin() + same);
  while (!whole && !undo.empty() && !redo.empty() && undo.back() == redo.back()) {
    undo.pop_back();
    redo.pop_back();
  }
  change(
      unit, id, whole ? 0x81 : 0x01,
      join({big(static_cast<u64>(same), 2), big(redo.size(), 2), big(undo.size(), 2), redo, undo}));
}

void RowLog::replace_dictionary(u16 psid, const Buffer& old) {
  log_.write(0x0002'000A,
             join({big(kShopDbid, 2), big(psid, 2), big(1, 2), ebcdic("SHOPDB", 8),
                   ebcdic("ORDERS", 8), old}),
             clock += step);
}

Buffer RowLog::archive() {
  // So that even a short test's archive has enough records to show its layout.
  for (u32 at = 0; at < 150; ++at) {
    Unit unit = begin("IDLE", "NOBODY");
    page_record(unit, 0x19, {90, at % 7}, Buffer(40 + at % 23));
    commit(unit);
  }
  log_.force();
  const auto start = static_cast<std::ptrdiff_t>(std::exchange(archived_, log_.bytes().size()));
  return {log_.bytes().begin() + start, log_.bytes().end()};
}

std::string RowLog::lrsn() const { return fmt::format("00{:016X}00", clock + 1); }

}  // namespace arclog::test
