#pragma once

#include "codec/reader/reader.h"
#include "codec/rows/db2z/bodies.h"
#include "codec/rows/unit_key.h"

namespace arclog::print {

struct Point {
  Rba position;
  std::optional<Lrsn> lrsn;
  u32 member = 0;
  LogFormat format = LogFormat::other;
};

struct Unit {
  /// `unknown` is for a unit whose end may lie in a gap.
  enum class Outcome : u8 { in_flight, in_doubt, in_commit, in_abort, committed, aborted, unknown };

  Rba id;
  std::optional<rows::Identity> who;
  Point first;  ///< Of its records that were read.
  Point last;
  bool complete = false;  ///< None of its records so far lies outside what was read.
  Outcome outcome = Outcome::in_flight;
  u64 records = 0;
  u64 bytes = 0;
  std::vector<std::pair<u64, u64>> objects;  ///< Each with its number of changes.
  bool selected = false;
};

struct Checkpoint {
  Point begin;
  Point end;
  u64 open_units = 0;
};

/// A stretch of log in which no unit of any member is open.
struct QuietPoint {
  Point after;  ///< The last record before it.
  std::optional<Point> until;
  /// Whether each member's open units were known then, from a checkpoint. If not, one that began
  /// earlier and writes nothing may be open.
  bool proved = false;
};

/// Follows units of recovery through records in log order. It keeps only those that are open.
class UnitSurvey {
 public:
  UnitSurvey(const rows::Bodies& bodies, const reader::Logs& logs,
             std::function<void(const Unit&)> on_end);

  /// Finds the units that are open before a position, by reading back to a checkpoint.
  void start_at(const reader::Log& log, Rba position);
  /// `selected` marks the record's unit.
  void add(const LogRecord& record, const reader::Log& log, bool selected);
  /// After a gap or damage.
  void lose_track(const reader::Log& log);

  /// By member and URID.
  [[nodiscard]] std::vector<Unit> open_units() const;
  /// Whether checkpoints show that no other unit is open.
  [[nodiscard]] bool knows_all_open() const {
    return std::ranges::all_of(members_, [](const auto& it) { return it.second.proved; });
  }
  [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const { return checkpoints_; }
  [[nodiscard]] std::vector<QuietPoint> quiet_points() const;

 private:
  struct Member {
    size_t known_from = 0;  ///< The first quiet point since its log was last interrupted.
    bool proved = false;    ///< A checkpoint has been read since then.
    std::optional<Checkpoint> checkpoint;
    std::optional<Lrsn> first;
    std::optional<Lrsn> last;
  };

  Unit& unit_of(Rba id, const LogRecord& record, const reader::Log& log);
  void add_checkpoint(const LogRecord& record, const reader::Log& log, Member& member);
  void end(const reader::Log& log, Rba id, const LogRecord& record);

  const rows::Bodies& bodies_;
  std::function<void(const Unit&)> on_end_;
  std::map<const reader::Log*, Member> members_;
  rows::UnitMap<Unit> open_;
  std::vector<Checkpoint> checkpoints_;
  /// Each with the number of members whose open units are not yet known for it.
  std::vector<std::pair<QuietPoint, size_t>> quiet_;
};

}  // namespace arclog::print
