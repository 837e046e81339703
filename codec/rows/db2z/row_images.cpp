#include "codec/rows/db2z/row_images.h"

#include <sqlite3.h>

#include <algorithm>

#include "codec/base/error.h"

namespace arclog::rows {
namespace {

enum RowField : u8 { kId = 0, kMember = 1, kUnit = 2, kSize = 10, kHeader = 12 };
constexpr size_t kPageOverhead = 96;

}  // namespace

void RowImages::Close::operator()(sqlite3* database) const { sqlite3_close(database); }
void RowImages::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

size_t RowImages::Page::offset_of(u8 row) const {
  size_t at = sizeof(u64);
  while (at < bytes_.size() && bytes_[at + kId] != row) {
    at += size_t{kHeader} + load_little<u16>(&bytes_[at + kSize]);
  }
  return at;
}

RowImages::Image RowImages::Page::find(u8 row) const {
  const Bytes found = Bytes(bytes_).subspan(offset_of(row));
  return found.empty() ? Image{}
                       : Image{found.subspan(kHeader, load_little<u16>(&found[kSize])),
                               found[kMember], load_little<u64>(&found[kUnit])};
}

bool RowImages::Page::has_rows() const {
  for (size_t at = sizeof(u64); at < bytes_.size(); at += kHeader) {
    if (load_little<u16>(&bytes_[at + kSize]) != 0) {
      return true;
    }
  }
  return false;
}

void RowImages::check(int result) const {
  if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE) {
    throw Error(Fault::io, std::string("cannot keep row images in a temporary file: ") +
                               sqlite3_errmsg(database_.get()) + ". TMPDIR sets its folder");
  }
}

void RowImages::spill() {
  if (!database_) {
    sqlite3* opened = nullptr;
    const int result = sqlite3_open("", &opened);
    database_.reset(opened);
    check(result);
    check(sqlite3_exec(
        opened,
        "pragma page_size = 16384; pragma journal_mode = off; pragma synchronous = off; begin;"
        "create table pages(id integer primary key, rows blob)",
        nullptr, nullptr, nullptr));
    for (const auto& [statement, text] :
         {std::pair{&select_, "select rows from pages where id = ?"},
          {&insert_, "replace into pages values(?, ?)"}}) {
      sqlite3_stmt* prepared = nullptr;
      check(sqlite3_prepare_v2(opened, text, -1, &prepared, nullptr));
      statement->reset(prepared);
    }
  }
  std::vector<std::pair<u64, const Buffer*>> sorted;
  sorted.reserve(pages_.size());
  for (const auto& [key, page] : pages_) {
    sorted.emplace_back(key, &page.bytes_);
  }
  std::ranges::sort(sorted);
  for (const auto& [key, bytes] : sorted) {
    sqlite3_bind_int64(insert_.get(), 1, static_cast<i64>(key));
    sqlite3_bind_blob64(insert_.get(), 2, bytes->data(), bytes->size(), SQLITE_STATIC);
    check(sqlite3_step(insert_.get()));
    sqlite3_reset(insert_.get());
  }
  pages_.clear();
  used_ = 0;
}

RowImages::Page& RowImages::page(u64 object, u32 number) {
  if (used_ > memory_) [[unlikely]] {
    spill();
  }
  u64& epoch = epochs_[object];
  epoch = epoch != 0 ? epoch : ++last_epoch_;
  const auto [found, fresh] = pages_.try_emplace(epoch << 32 | number);
  Buffer& bytes = found->second.bytes_;
  if (fresh && database_) {
    sqlite3_bind_int64(select_.get(), 1, static_cast<i64>(found->first));
    const int result = sqlite3_step(select_.get());
    check(result);
    if (result == SQLITE_ROW) {
      const auto* stored = static_cast<const u8*>(sqlite3_column_blob(select_.get(), 0));
      bytes.assign(stored, stored + sqlite3_column_bytes(select_.get(), 0));
    }
    sqlite3_reset(select_.get());
  }
  used_ += fresh ? kPageOverhead + bytes.capacity() : 0;
  return found->second;
}

void RowImages::set(Page& page, u8 row, const Image& image) {
  Buffer& bytes = page.bytes_;
  const size_t capacity = bytes.capacity();
  const size_t at = page.offset_of(row);
  const size_t old = at < bytes.size() ? size_t{kHeader} + load_little<u16>(&bytes[at + kSize]) : 0;
  const size_t size = kHeader + image.bytes.size();
  const auto start = bytes.begin() + static_cast<std::ptrdiff_t>(at);
  if (size > old) {
    bytes.insert(start, size - old, 0);
  } else {
    bytes.erase(start, start + static_cast<std::ptrdiff_t>(old - size));
  }
  bytes[at + kId] = row;
  bytes[at + kMember] = static_cast<u8>(image.member);
  store_little<u64>(&bytes[at + kUnit], image.unit);
  store_little<u16>(&bytes[at + kSize], static_cast<u16>(image.bytes.size()));
  std::ranges::copy(image.bytes, bytes.data() + at + kHeader);
  used_ += bytes.capacity() - capacity;
}

bool RowImages::follow(Page& page, u64 previous, u64 now) {
  const bool missed = previous > load_little<u64>(page.bytes_.data()) && previous != now;
  if (missed) {
    page.bytes_.resize(sizeof(u64));
  }
  store_little<u64>(page.bytes_.data(), now);
  seen_since_ = seen_since_ != 0 ? seen_since_ : now;
  return missed && previous > seen_since_;
}

void RowImages::forget(u64 object) {
  epochs_.erase(object);
  seen_since_ = 0;
}

void RowImages::forget() {
  seen_since_ = 0;
  epochs_.clear();
  pages_.clear();
  used_ = 0;
}

}  // namespace arclog::rows
