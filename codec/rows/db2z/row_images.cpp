#include "codec/rows/db2z/row_images.h"

#include <algorithm>

namespace arclog::rows {
namespace {

enum RowField : u8 { kId = 0, kMember = 1, kUnit = 2, kSize = 10, kHeader = 12 };
constexpr size_t kPageOverhead = 96;

sqlite::Database& with_table(sqlite::Database& database) {
  database.execute(
      "pragma page_size = 16384; pragma journal_mode = off; pragma synchronous = off; begin;"
      "create table pages(id integer primary key, rows blob)");
  return database;
}

}  // namespace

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

RowImages::Overflow::Overflow()
    : database("", "cannot keep row images in a temporary file, whose folder TMPDIR sets"),
      select(with_table(database).prepare("select rows from pages where id = ?")),
      insert(database.prepare("replace into pages values(?, ?)")) {}

void RowImages::spill() {
  save_pages();
  if (!overflow_) {
    overflow_ = std::make_unique<Overflow>();
  }
  std::vector<std::pair<u64, const Buffer*>> sorted;
  sorted.reserve(pages_.size());
  for (const auto& [key, page] : pages_) {
    sorted.emplace_back(key, &page.bytes_);
  }
  std::ranges::sort(sorted);
  for (const auto& [key, bytes] : sorted) {
    overflow_->insert.run(static_cast<i64>(key), Bytes(*bytes));
  }
  pages_.clear();
  used_ = 0;
}

RowImages::Epoch& RowImages::epoch_of(u64 object) {
  Epoch& epoch = epochs_[object];
  epoch.number = epoch.number != 0 ? epoch.number : ++last_epoch_;
  return epoch;
}

RowImages::Page& RowImages::page(u64 object, u32 number) {
  if (used_ > memory_) [[unlikely]] {
    spill();
  }
  const Epoch& epoch = epoch_of(object);
  const u64 key = epoch.number << 32 | number;
  const auto [found, fresh] = pages_.try_emplace(key);
  Page& page = found->second;
  if (fresh && overflow_ && overflow_->select.with(static_cast<i64>(key)).step()) {
    const Bytes stored = overflow_->select.bytes(0);
    page.bytes_.assign(stored.begin(), stored.end());
    overflow_->select.reset();
  } else if (fresh && epoch.kept) {
    keeper_->load(key, page.bytes_);
  }
  if (epoch.kept && !std::exchange(page.unsaved_, true)) {
    unsaved_.push_back(key);
  }
  used_ += fresh ? kPageOverhead + page.bytes_.capacity() : 0;
  return page;
}

void RowImages::attach(ImageKeeper& keeper, std::span<const u64> saved) {
  keeper_ = &keeper;
  last_epoch_ = saved.empty() ? 0 : saved[0];
  for (size_t at = 1; at + 1 < saved.size(); at += 2) {
    epochs_[saved[at]] = {saved[at + 1], true};
  }
}

void RowImages::save_pages() {
  std::ranges::sort(unsaved_);
  for (const u64 key : std::exchange(unsaved_, {})) {
    Page& page = pages_.at(key);
    keeper_->save(key, page.bytes_);
    page.unsaved_ = false;
  }
}

std::vector<u64> RowImages::save() {
  save_pages();
  std::vector<u64> saved{last_epoch_};
  for (const auto& [object, epoch] : epochs_) {
    if (epoch.kept) {
      saved.insert(saved.end(), {object, epoch.number});
    }
  }
  return saved;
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
  if (const auto gone = epochs_.extract(object); gone && gone.mapped().kept) {
    keeper_->drop(gone.mapped().number);
  }
  seen_since_ = 0;
}

void RowImages::forget() {
  while (!epochs_.empty()) {
    forget(epochs_.begin()->first);
  }
  unsaved_.clear();
  pages_.clear();
  used_ = 0;
}

}  // namespace arclog::rows
