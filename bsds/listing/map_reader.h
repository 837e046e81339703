#pragma once

#include "bsds/listing/entry_reader.h"

namespace arclog::bsds {

/// Whether a line, with or without carriage control, can only come from a log map.
bool is_part_of_map(std::string_view text);

/// Reads one BSDS's log map from trimmed lines without carriage control, which must outlive it.
class MapReader {
 public:
  /// Whether a LOG MAP line starts another map. The same lines again are a page's heading.
  [[nodiscard]] bool is_of_another(const Line& line) const;
  void read(const Line& line);
  Bsds finish();

 private:
  enum class Section : u8 { header, members, logs, restarts, ddf, other };

  // Each of these returns whether it took the current line.
  bool read_heading();
  bool read_title();
  bool read_entry();
  bool read_header();
  bool read_member();
  bool read_checkpoint();
  bool read_restart();
  bool read_settings();

  void keep();
  void enter(Section section);
  void end_entry();
  void end_checkpoint();
  [[nodiscard]] std::optional<std::string_view> value(std::string_view label) const;
  Rba rba(std::string_view text);
  [[nodiscard]] std::string qualifier(std::string_view text) const;
  [[nodiscard]] DataSetName name(std::string_view text) const;
  [[noreturn]] void fail(std::string_view problem) const;

  Bsds bsds_;
  Line line_;
  Words words_;
  std::string squeezed_;  ///< The current line, unless it is part of an entry.
  Section section_ = Section::header;
  std::string banner_;
  std::string name_line_;
  std::optional<bool> sharing_;
  unsigned digits_ = 0;
  bool password_wraps_ = false;  ///< Its value is the next line's first word.

  unsigned copy_ = 0;  ///< Of the latest log section.
  bool active_ = false;
  size_t stray_line_ = 0;  ///< The unknown line that ended it.
  std::optional<EntryReader> entry_;

  Checkpoint checkpoint_;
  size_t checkpoint_line_ = 0;  ///< Where the open one starts.
  unsigned checkpoint_rbas_ = 0;
};

}  // namespace arclog::bsds
