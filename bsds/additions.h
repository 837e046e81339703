#pragma once

#include "bsds/holdings.h"
#include "bsds/site.h"

namespace arclog::bsds {

/// An archive log that is new to a BSDS.
struct Addition {
  Offload archive;
  Deck statements;  ///< What makes room for it, and its NEWLOGs.
};

/// Works out the statements that add archive logs. An archive does not hold its own volume, unit or
/// copy. They come from `given`, else its DSNJ003I, else the entries before it, which is noted.
class Additions {
 public:
  Additions(const LogIndex& index, Placement given, const Console& console, Notes& notes)
      : index_(index), given_(std::move(given)), console_(console), notes_(notes) {}

  /// Returns false if it is there already. Another range under its name, or another archive of its
  /// copy in its range, is Fault::conflict. If it cannot be placed, that is Fault::usage.
  /// `volume` is that of its tape label, if it has one.
  bool add(const DataSetName& name, const Span& span, const std::string& volume = {});
  /// Adds a file unless its copy lists its log under any name.
  void add_if_missing(const Held& held);

  /// By RBA. Each list is kept within its MAXARCH by deleting its oldest entries. The caller
  /// deletes those in `gone` first.
  std::vector<Addition> finish(std::optional<size_t> maxarch,
                               const std::set<DataSetName>& gone = {});

 private:
  /// 0 if nothing shows it.
  [[nodiscard]] unsigned known_copy(const DataSetName& name) const;
  [[nodiscard]] bool taken(unsigned copy, const Range<Rba>& rbas) const;
  Offload place(const DataSetName& name, const Span& span, unsigned copy,
                const std::string& volume);
  void make_room(unsigned copy, size_t limit, const std::set<DataSetName>& gone,
                 std::vector<Addition>& all);

  const LogIndex& index_;
  Placement given_;
  const Console& console_;
  Notes& notes_;
  std::array<std::map<Rba, Offload>, 2> added_;  ///< For each copy, by end RBA.
  std::map<DataSetName, Range<Rba>> names_;
};

Deck deck_of(const std::vector<Addition>& additions);

}  // namespace arclog::bsds
