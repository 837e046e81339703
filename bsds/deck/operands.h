#pragma once

#include <initializer_list>

#include "bsds/deck/deck.h"
#include "codec/base/error.h"

namespace arclog::bsds {

using Keywords = std::initializer_list<std::string_view>;

/// A statement's parameters as values. A broken rule is an Error that names the line.
class Operands {
 public:
  Operands(const Statement& statement, const Bsds& bsds, Notes& notes)
      : statement_(statement), digits_(bsds.digits), notes_(notes) {}

  /// Refuses a parameter that comes twice or is not among these. Those that end in = need a value,
  /// and the others take none.
  void allow(Keywords keywords) const;
  void need(Keywords keywords) const;
  /// Returns which of these is there, or an empty text if none is.
  [[nodiscard]] std::string_view one_of(Keywords keywords, bool needed) const;
  void both_or_neither(std::string_view first, std::string_view second) const;
  /// Refuses `others` beside `keyword`.
  void exclude(std::string_view keyword, Keywords others) const;

  [[nodiscard]] bool has(std::string_view keyword) const { return find(keyword) != nullptr; }
  /// Empty if it is absent.
  [[nodiscard]] std::string text(std::string_view keyword) const;
  /// The same, refused unless it is `valid`.
  [[nodiscard]] std::string text(std::string_view keyword, bool (*valid)(std::string_view),
                                 std::string_view rule) const;
  [[nodiscard]] DataSetName name() const;
  [[nodiscard]] std::optional<Rba> rba(std::string_view keyword) const;
  [[nodiscard]] std::optional<Lrsn> lrsn(std::string_view keyword, Edge edge) const;
  [[nodiscard]] std::optional<Time> time(std::string_view keyword) const;
  [[nodiscard]] std::optional<u32> number(std::string_view keyword, Range<u32> allowed) const;
  [[nodiscard]] bool yes(std::string_view keyword, bool otherwise) const;

  [[noreturn]] void fail(std::string_view problem, Fault fault = Fault::damaged) const;
  void warn(std::string_view remark) const;

 private:
  [[nodiscard]] const Parameter* find(std::string_view keyword) const;
  [[noreturn]] void refuse(std::string_view keyword, std::string_view rule) const;

  const Statement& statement_;
  unsigned digits_;
  Notes& notes_;
};

}  // namespace arclog::bsds
