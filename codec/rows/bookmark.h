#pragma once

#include <map>
#include <vector>

#include "codec/base/io.h"
#include "codec/base/log_point.h"

// What lets a change stream go on in a later process.
namespace arclog::rows {

/// A point between two records. A stream that starts there knows what the first one knew, but for
/// the units that were open.
struct Bookmark {
  struct Place {
    Rba from;
    Lrsn lrsn;  ///< The last that the log showed before it.
  };

  std::map<u32, Place> places;  ///< By member.
  std::vector<u64> memory;      ///< The family's own.
};

/// Keeps pages of row images. It must give them back as they were when the stream's first bookmark
/// was made, or as they were saved since.
class ImageKeeper : public Interface {
 public:
  /// It leaves `bytes` alone if it has no such page.
  virtual void load(u64 key, Buffer& bytes) = 0;
  virtual void save(u64 key, Bytes bytes) = 0;
  /// No page whose key has these upper 32 bits is needed any more.
  virtual void drop(u64 epoch) = 0;
};

}  // namespace arclog::rows
