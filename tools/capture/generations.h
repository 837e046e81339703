#pragma once

#include <deque>

#include "codec/rows/change_stream.h"
#include "tools/capture/store.h"

namespace arclog::capture {

/// Bookmarks, each with the pages of row images that changed since the one before. A restart must
/// lie before every open unit, and find the images as they were there.
class Generations final : public rows::ImageKeeper {
 public:
  /// Removes what came after the state's restart.
  Generations(sqlite::Database& database, const State& state);

  void add(rows::ChangeStream& stream);
  /// Moves the state's restart as far as the open units allow.
  void advance(const rows::ChangeStream& stream, State& state);

 private:
  void load(u64 key, Buffer& bytes) override;
  void save(u64 key, Bytes bytes) override;
  void drop(u64 epoch) override;

  sqlite::Database& database_;
  sqlite::Statement load_;
  sqlite::Statement save_;
  i64 open_;                          ///< The number that the next one gets.
  std::deque<rows::Bookmark> later_;  ///< Those after the restart.
};

}  // namespace arclog::capture
