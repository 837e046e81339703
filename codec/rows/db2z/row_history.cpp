#include "codec/rows/db2z/row_history.h"

#include "codec/base/error.h"

namespace arclog::rows {
namespace {

/// The store clock in an LRSN.
u64 clock_of(Lrsn lrsn) { return u64{lrsn.high} << 56 | lrsn.low >> 8; }

}  // namespace

u64 RowHistory::previous_point(const LogRecord& record) const {
  const Bytes body = record.body();
  if (record.member == 0 || layout_.page_point_at == 0 ||
      body.size() < layout_.page_point_at + 10) {
    return 0;
  }
  const u8* at = &body[layout_.page_point_at];
  const u64 point = record.format == LogFormat::db2z_basic ? load_big<u64>(at) >> 16 << 16
                                                           : load_big<u64>(at + 1);
  return point <= clock_of(record.lrsn.value_or(Lrsn{})) ? point : 0;
}

bool RowHistory::is_first_of_its_lrsn(const LogRecord& record) const {
  const u64 previous = previous_point(record);
  return previous != 0 && previous < clock_of(record.lrsn.value_or(Lrsn{}));
}

bool RowHistory::follow(const LogRecord& record) {
  return record.member != 0 && images_.follow(page_of(record), previous_point(record),
                                              clock_of(record.lrsn.value_or(Lrsn{})));
}

bool RowHistory::is_row(Bytes bytes) const {
  return bytes.size() >= layout_.row_header &&
         load_big<u16>(&bytes[layout_.row_length_at]) == bytes.size();
}

RowChange RowHistory::logged(const Entry& entry) const {
  const Bytes bytes = entry.bytes;
  if (entry.operation == Entry::Operation::insert) {
    return {.operation = Operation::insert, .after = bytes.subspan(layout_.entry_size)};
  }
  if (entry.operation == Entry::Operation::remove) {
    return {.operation = Operation::remove, .before = bytes.subspan(layout_.entry_size)};
  }
  require(bytes.size() >= layout_.update_images_at, "an update's entry is too short");
  const Bytes images = bytes.subspan(layout_.update_images_at);
  const size_t redo = load_big<u16>(&bytes[layout_.update_redo_at]);
  const size_t undo = load_big<u16>(&bytes[layout_.update_undo_at]);
  require(redo + undo == images.size(), "the lengths of an update's images do not add up");
  const bool undo_first = layout_.undo_first != 0;
  return {Operation::update, true, load_big<u16>(&bytes[layout_.update_offset_at]),
          undo_first ? images.first(undo) : images.last(undo),
          undo_first ? images.last(redo) : images.first(redo)};
}

void RowHistory::complete(RowChange& change, Bytes known, u16 obid) {
  const auto flags_of = [&](Bytes row) {
    return row[layout_.row_flags_at] & layout_.compressed_flags;
  };
  const bool is_update = change.operation == Operation::update;
  if (change.operation != Operation::insert && change.offset == 0 && is_row(change.before)) {
    // A table's first dictionary leaves no record, and compresses its rows.
    require(known.empty() || flags_of(known) != flags_of(change.before) ||
                same_bytes(known, change.before),
            "the row's old image is not the one that the log last gave it. If a REORG or a LOAD "
            "moved rows, read from after it with --read-from");
    known = change.before;
  } else if (is_update &&
             (known.empty() || known.size() < change.offset + change.before.size() ||
              !same_bytes(known.subspan(change.offset, change.before.size()), change.before))) {
    return;
  }
  if (is_update) {
    const Bytes tail = known.subspan(change.offset + change.before.size());
    before_.assign(known.begin(), known.end());
    after_.assign(known.begin(), known.begin() + change.offset);
    after_.insert(after_.end(), change.after.begin(), change.after.end());
    after_.insert(after_.end(), tail.begin(), tail.end());
    // The header's length is not among the logged bytes if they start after it.
    if (change.offset >= layout_.row_length_at + 2 && after_.size() >= layout_.row_header) {
      store_big<u16>(&after_[layout_.row_length_at], static_cast<u16>(after_.size()));
    }
    change = {Operation::update, false, 0, before_, after_};
  }
  for (const auto& [row, exists] : {std::pair{change.before, change.operation != Operation::insert},
                                    {change.after, change.operation != Operation::remove}}) {
    require(!exists || is_row(row), "a row's length is not the one in its header");
    require(!exists || load_big<u16>(&row[layout_.row_obid_at]) == obid,
            "a row's OBID is not the one in its entry");
  }
}

RowChange RowHistory::apply(const LogRecord& record, const Entry& entry) {
  RowImages::Page& page = page_of(record);
  RowChange change;
  try {
    change = logged(entry);
    complete(change, page.find(entry.row).bytes, entry.obid);
  } catch (const Error&) {
    images_.set(page, entry.row, {{}, record.member, record.unit.low});
    throw;
  }
  images_.set(page, entry.row,
              {change.partial ? Bytes() : change.after, record.member, record.unit.low});
  return change;
}

}  // namespace arclog::rows
