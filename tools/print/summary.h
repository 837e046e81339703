#pragma once

#include "tools/print/clock.h"
#include "tools/print/text_out.h"
#include "tools/print/units.h"

namespace arclog::print {

/// Writes each unit as it ends, and the rest at the end: as lines, or as one JSON object.
class SummaryWriter {
 public:
  SummaryWriter(TextOut& out, Clock& clock, bool json) : out_(out), clock_(clock), json_(json) {}

  void add(const Unit& unit);
  /// With `filtered`, it leaves out the open units that are not selected.
  void finish(const UnitSurvey& survey, bool filtered);

  /// For an object whose id is no help to people.
  void name(u64 object, std::string text) { names_[object] = std::move(text); }
  [[nodiscard]] bool knows(u64 object) const { return names_.contains(object); }

 private:
  std::string_view name_of(u64 object, LogFormat format);
  void section(std::string_view key, std::string_view title);
  void item();
  void write(std::string_view name, const Point& point);
  void write_json(const Unit& unit);
  void write_text(const Unit& unit);

  std::unordered_map<u64, std::string> names_;
  TextOut& out_;
  Clock& clock_;
  bool json_;
  size_t sections_ = 0;
  size_t items_ = 0;
  u64 committed_ = 0;
  u64 aborted_ = 0;
};

}  // namespace arclog::print
