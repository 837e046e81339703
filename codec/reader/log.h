#pragma once

#include "codec/base/cache.h"
#include "codec/reader/sources.h"

namespace arclog::reader {

inline constexpr Rba kLastRba{0xFFFF, ~u64{0}};

/// What a read gives.
enum class Status : u8 {
  record,
  cut,  ///< The start of a record whose end is not in the log that was given.
  end,
  gap,      ///< No archive holds the range.
  broken,   ///< The log there does not parse, or does not join up.
  damaged,  ///< The file there cannot be read.
  fork,     ///< Two archives hold the range with different bytes. Nothing follows this.
};

struct Problem {
  [[nodiscard]] Fault fault() const {
    return status == Status::gap    ? Fault::absent
           : status == Status::fork ? Fault::conflict
                                    : Fault::damaged;
  }

  Status status = Status::end;
  std::optional<Range<Rba>> rbas;  ///< Nothing for a file that cannot be placed.
  u32 member = 0;
  std::string text;
};

/// A stretch of log that is read at once: a block, or a whole gap.
struct Chunk {
  Range<Rba> rbas;
  std::optional<Problem> problem;  ///< If there is one, the rest is empty.
  std::optional<WorkspacePool::Lease> workspace;
  Bytes bytes;
  std::shared_ptr<const Framing> framing;
  Scan scan;
  std::vector<Range<Rba>> flaws;  ///< Those of the scan.
  /// Where records state their positions, it has these and no bytes.
  std::vector<Scanned> entries;
  std::vector<Rba> positions;

  [[nodiscard]] Rba position_of(const Scanned& item) const {
    return positions.empty() ? rbas.first + item.offset
                             : positions[static_cast<size_t>(&item - entries.data())];
  }

  [[nodiscard]] bool has_flaw(const Range<Rba>& part) const {
    return std::ranges::any_of(flaws, [&](const Range<Rba>& flaw) { return flaw.overlaps(part); });
  }
};

using ObjectTest = std::function<bool(u64 object)>;

/// One member's archives, plain and compressed in any mix, as one run of bytes. Any thread may
/// read.
class Log {
 public:
  /// It loads up to `threads` chunks ahead, or none if that is 1.
  Log(LogPlan plan, FileSystem& files, WorkspacePool& pool, size_t threads);

  [[nodiscard]] const LogPlan& plan() const { return plan_; }
  [[nodiscard]] LogFormat format() const { return plan_.volumes[0].stream.format; }
  /// From the first to the last position that an archive holds.
  [[nodiscard]] Range<Rba> rbas() const {
    return {stretches_.front().rbas.first, stretches_.back().rbas.last};
  }
  /// With what an inventory lists, or a file that is cut short once held.
  [[nodiscard]] const Range<Rba>& expected() const { return expected_; }
  [[nodiscard]] size_t depth() const { return depth_; }
  [[nodiscard]] WorkspacePool& pool() const { return pool_; }

  /// Of the chunk that holds a position. This reads nothing.
  [[nodiscard]] Range<Rba> chunk_range(Rba position) const;
  /// The first volume that holds a position, or null.
  [[nodiscard]] const Volume* volume_at(Rba position) const;
  [[nodiscard]] std::shared_ptr<const Chunk> chunk(Rba position) const;
  void want(Rba position) const;

  /// Copies bytes until `into` is full or a problem comes, and returns their number.
  size_t read(Rba position, MutableBytes into) const;

  /// What the index says of the chunk that holds a position, if there is one that can be trusted.
  [[nodiscard]] std::optional<container::BlockLog> indexed(Rba position) const;
  /// False only if no record that starts in that chunk has such an object.
  [[nodiscard]] bool may_concern(Rba position, const ObjectTest& wanted) const;

  /// The framing of these bytes, helped by what other chunks have shown.
  [[nodiscard]] std::shared_ptr<const Framing> framing_of(Bytes bytes, Rba position) const;
  /// Where a second copy stood in for the first, in words. Each is given once.
  [[nodiscard]] std::vector<std::string> take_notes() const;

 private:
  struct Stretch {
    Range<Rba> rbas;
    std::vector<u32> volumes;
  };

  [[nodiscard]] std::vector<Stretch>::const_iterator reaching(Rba position) const;
  [[nodiscard]] std::shared_ptr<const Chunk> load(Rba position) const;
  [[nodiscard]] std::shared_ptr<Chunk> load_from(u32 volume, const Range<Rba>& rbas) const;
  bool read_on(u32 volume, u64 offset, size_t size, Bytes& bytes, Arena& arena) const;
  [[nodiscard]] std::string why_missing(const Range<Rba>& rbas) const;
  void note_stand_in(const Range<Rba>& rbas, u32 sound, u32 damaged) const;
  [[nodiscard]] bool need_comparing(const Stretch& stretch) const;

  LogPlan plan_;
  WorkspacePool& pool_;
  size_t depth_;
  std::vector<Stretch> stretches_;
  Range<Rba> expected_;
  mutable std::mutex mutex_;  ///< Guards the next two.
  mutable std::shared_ptr<const Framing> surest_;
  mutable std::vector<std::string> notes_;
  mutable Cache<u32, OpenVolume> open_;
  mutable Cache<Rba, Chunk> chunks_;
};

}  // namespace arclog::reader
