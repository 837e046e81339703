#pragma once

#include <fmt/format.h>

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// The names that go into decks, JCL and paths. Their rules admit nothing that any of those would
// take for syntax.
namespace arclog::bsds {

/// One to eight letters, digits, hyphens, @, # or $, the first no digit or hyphen. Member, group
/// and catalog names follow this rule too.
bool is_qualifier(std::string_view text);
bool is_volume(std::string_view text);
bool is_unit(std::string_view text);
/// Judged by the usual device types and site names.
bool is_tape_unit(std::string_view unit);

class DataSetName {
 public:
  static constexpr size_t kMaxSize = 44;
  static constexpr std::string_view kRule =
      "a data set name has up to 44 characters, in qualifiers of up to 8 upper-case letters, "
      "digits, @, #, $ or hyphens that start with no digit";

  DataSetName() = default;
  static std::optional<DataSetName> parse(std::string_view text);
  /// A name that breaks the rule is Fault::usage.
  static DataSetName of(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  /// Whether it ends as Db2's archive logs do, in Annnnnnn.
  [[nodiscard]] bool is_archive() const { return numbered('A'); }
  /// Whether the last qualifier is `letter` and seven digits.
  [[nodiscard]] bool numbered(char letter) const;
  /// Without its last qualifier, and without the date and time that Db2 may put before that.
  [[nodiscard]] std::string_view prefix() const;
  /// 1 or 2 if a qualifier such as ARCHLOG2 suggests that copy, or else 0.
  [[nodiscard]] unsigned copy_by_habit() const;
  /// An archive's name with another letter for the A: B is its BSDS copy, C the updated one.
  [[nodiscard]] DataSetName sibling(char letter) const;

  friend auto operator<=>(const DataSetName&, const DataSetName&) = default;

 private:
  std::string text_;
};

}  // namespace arclog::bsds

template <>
struct fmt::formatter<arclog::bsds::DataSetName> : formatter<string_view> {
  auto format(const arclog::bsds::DataSetName& name, auto& context) const {
    return formatter<string_view>::format(name.text(), context);
  }
};
