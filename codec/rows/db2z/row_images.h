#pragma once

#include <memory>
#include <unordered_map>

#include "codec/base/sqlite.h"
#include "codec/rows/bookmark.h"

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
    bool unsaved_ = false;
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

  /// Gives the pages of each object that `keep` names to `keeper`, and goes on from what `save`
  /// returned, if anything.
  void attach(ImageKeeper& keeper, std::span<const u64> saved);
  /// Until the object is forgotten.
  void keep(u64 object) { epoch_of(object).kept = keeper_ != nullptr; }
  std::vector<u64> save();

 private:
  /// Forgetting an object gives it a new number.
  struct Epoch {
    u64 number = 0;
    bool kept = false;
  };
  struct Overflow {
    Overflow();
    sqlite::Database database;
    sqlite::Statement select;
    sqlite::Statement insert;
  };

  Epoch& epoch_of(u64 object);
  void save_pages();
  void spill();

  size_t memory_;
  size_t used_ = 0;
  std::unordered_map<u64, Epoch> epochs_;  ///< By object.
  u64 last_epoch_ = 0;
  u64 seen_since_ = 0;  ///< The LRSN from which no page has been forgotten, or 0.
  std::unordered_map<u64, Page> pages_;
  std::unique_ptr<Overflow> overflow_;
  ImageKeeper* keeper_ = nullptr;
  std::vector<u64> unsaved_;
};

}  // namespace arclog::rows
