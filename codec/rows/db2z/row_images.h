#pragma once

#include <memory>
#include <unordered_map>

#include "codec/base/log_point.h"

struct sqlite3;
struct sqlite3_stmt;

namespace arclog::rows {

/// The last known image of each row, by page. Past a limit they go to a private file in TMPDIR.
class RowImages {
 public:
  struct Image {
    Bytes bytes;     ///< Empty if the row is deleted, or not known.
    u32 member = 0;  ///< With `unit`: who changed it last.
    u64 unit = 0;
  };

  class Page {
   public:
    [[nodiscard]] Image find(u8 row) const;
    [[nodiscard]] bool has_rows() const;

   private:
    friend class RowImages;
    [[nodiscard]] size_t offset_of(u8 row) const;
    /// The LRSN of its last change, and then each row: id, member, unit, size, bytes.
    Buffer bytes_ = Buffer(sizeof(u64));
  };

  explicit RowImages(size_t memory = 48 * kMiB) : memory_(memory) {}

  /// It lasts until the next call of this or of `forget`.
  Page& page(u64 object, u32 number);
  /// The image must not point into the page.
  void set(Page& page, u8 row, const Image& image);
  /// Notes a change to the page. If that follows one that was not seen, its rows are forgotten.
  /// Returns whether that one should have been seen.
  bool follow(Page& page, u64 previous, u64 now);

  void forget(u64 object);
  void forget();

 private:
  struct Close {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void spill();
  void check(int result) const;

  size_t memory_;
  size_t used_ = 0;
  std::unordered_map<u64, u64> epochs_;  ///< By object. Forgetting one gives it a new number.
  u64 last_epoch_ = 0;
  u64 seen_since_ = 0;  ///< The LRSN from which no page has been forgotten, or 0.
  std::unordered_map<u64, Page> pages_;
  std::unique_ptr<sqlite3, Close> database_;
  std::unique_ptr<sqlite3_stmt, Close> select_;
  std::unique_ptr<sqlite3_stmt, Close> insert_;
};

}  // namespace arclog::rows
