#include "bsds/holdings.h"

#include <algorithm>

namespace arclog::bsds {
namespace {

using Files = std::vector<const ArchiveFile*>;

Range<Rba> rbas_of(const ArchiveFile* file) { return file->rbas.value_or(Range<Rba>{}); }

/// Gathers one BSDS's files, by ever weaker evidence. Each step returns whether it took the file.
class Gatherer {
 public:
  Gatherer(const LogIndex& index, const Console& console)
      : index_(index), console_(console), member_(index.bsds().member_id()) {}

  bool by_name(const ArchiveFile& file) {
    const DataSet* set = index_.find(file.data_set());
    if (set == nullptr) {
      return false;
    }
    const std::string problem = file.problems.empty() ? disagreement(set->span, file, index_) : "";
    if (!file.problems.empty() || !problem.empty()) {
      reject(file, Rejected::Kind::mismatched, "it does not match its entry: " + problem,
             set->span.rbas);
    } else {
      hold(file, set, &set->span);
    }
    return true;
  }

  /// The listing has a data set with its RBAs and its clocks, under another name.
  bool by_content(const ArchiveFile& file) {
    if (!file.problems.empty() || !file.lrsns) {
      return false;
    }
    const DataSet* match = nullptr;
    for (const DataSet& set : index_.starting_at(rbas_of(&file).first)) {
      if (set.closed && has_clock(set.span) && disagreement(set.span, file, index_).empty() &&
          (match == nullptr || (match->active && !set.active))) {
        match = &set;
      }
    }
    if (match == nullptr || (match->active && !contradiction(file, index_, console_).empty())) {
      return false;
    }
    hold(file, match->active ? nullptr : match, &match->span);
    return true;
  }

  /// It starts as an active log does, or adjoins a file or an entry and fits there.
  bool by_place(const ArchiveFile& file) {
    if (!file.problems.empty() || !contradiction(file, index_, console_).empty() ||
        !seam_problem(file).empty()) {
      return false;
    }
    const Range<Rba> rbas = rbas_of(&file);
    const std::span<const DataSet> same_start = index_.starting_at(rbas.first);
    const bool starts_active =
        file.lrsns && std::ranges::any_of(same_start, [](const DataSet& set) {
          return set.active && has_clock(set.span);
        });
    const bool adjoins_entry = !same_start.empty() || !index_.ending_at(rbas.first - 1).empty() ||
                               !index_.starting_at(rbas.last + 1).empty();
    const bool adjoins_file = by_end_.contains(rbas.first - 1) || by_start_.contains(rbas.last + 1);
    if (!starts_active && !(file.lrsns && (adjoins_file || (adjoins_entry && bears_name(file))))) {
      return false;
    }
    const auto offload = console_.offloads.find(file.data_set());
    const auto exact =
        std::ranges::find(same_start, rbas, [](const DataSet& set) { return set.span.rbas; });
    const std::optional<Span> stated = offload != console_.offloads.end() ? offload->second.span()
                                       : exact != same_start.end() ? std::optional(Span{rbas})
                                                                   : std::nullopt;
    hold(file, exact != same_start.end() && !exact->active ? &*exact : nullptr,
         stated ? &*stated : nullptr);
    return true;
  }

  /// It has this log's prefix, so it is rejected and not passed over.
  bool by_prefix(const ArchiveFile& file) { return bears_name(file) && explain(file); }

  /// The same for a file that starts where one of this log would, or that names this member.
  bool by_claim(const ArchiveFile& file) {
    const Rba start = rbas_of(&file).first;
    const bool in_place = !index_.starting_at(start).empty() || by_end_.contains(start - 1);
    const bool of_member = index_.bsds().sharing && member_ && file.stream.member == member_;
    return file.rbas && (in_place || of_member) && explain(file);
  }

  Holdings finish() {
    std::ranges::stable_sort(holdings_.held, {}, [](const Held& held) { return held.span.rbas; });
    for (Held& held : holdings_.held) {
      const Rba next = held.span.rbas.last + 1;
      held.end_proved =
          held.end_proved || by_start_.contains(next) || !index_.starting_at(next).empty();
    }
    return std::move(holdings_);
  }

 private:
  [[nodiscard]] bool bears_name(const ArchiveFile& file) const {
    const DataSetName name = file.data_set();
    return !name.prefix().empty() &&
           (index_.copy_of(name) != 0 || prefixes_.contains(std::string(name.prefix())));
  }

  [[nodiscard]] std::string seam_problem(const ArchiveFile& file) const {
    const Range<Rba> rbas = rbas_of(&file);
    const auto previous = by_end_.find(rbas.first - 1);
    const auto next = by_start_.find(rbas.last + 1);
    if (previous != by_end_.end() && !index_.restarted_at(rbas.first)) {
      if (const std::string problem = broken_seam(*previous->second, file); !problem.empty()) {
        return fmt::format("it does not go on from {}: {}", previous->second->name, problem);
      }
    }
    if (next != by_start_.end() && !index_.restarted_at(rbas.last + 1)) {
      if (const std::string problem = broken_seam(file, *next->second); !problem.empty()) {
        return fmt::format("{} does not go on from it: {}", next->second->name, problem);
      }
    }
    return "";
  }

  bool explain(const ArchiveFile& file) {
    std::optional<Range<Rba>> rbas = file.rbas;
    std::string problem = file.problems.empty() ? contradiction(file, index_, console_) : "";
    problem = problem.empty() && file.problems.empty() ? seam_problem(file) : problem;
    if (rbas && !file.problems.empty()) {
      rbas->last = std::max(rbas->last, rbas->first + (file.size - 1));
    }
    reject(file, problem.empty() ? Rejected::Kind::detached : Rejected::Kind::mismatched,
           problem.empty() ? fmt::format("nothing ties its RBAs {} to the rest of the log",
                                         to_string(rbas_of(&file)))
                           : problem,
           rbas);
    return true;
  }

  void reject(const ArchiveFile& file, Rejected::Kind kind, const std::string& reason,
              std::optional<Range<Rba>> rbas) {
    const bool sound = file.problems.empty();
    holdings_.rejected.push_back(
        {&file, sound ? kind : Rejected::Kind::damaged, sound ? reason : file.problems[0], rbas});
  }

  void hold(const ArchiveFile& file, const DataSet* listed, const Span* stated) {
    Held held{&file, file.span(index_.bsds()), listed, stated != nullptr};
    if (stated != nullptr && stated->start_lrsn && stated->end_lrsn) {
      held.span.start_lrsn = stated->start_lrsn;
      held.span.end_lrsn = stated->end_lrsn;
    }
    if (index_.surviving(held.span) == held.span.rbas) {
      by_end_.emplace(held.span.rbas.last, &file);
    }
    if (index_.surviving(held.span)) {
      by_start_.emplace(held.span.rbas.first, &file);
    }
    prefixes_.emplace(file.data_set().prefix());
    member_ = member_ || file.stream.member == 0U ? member_ : file.stream.member;
    holdings_.held.push_back(held);
  }

  const LogIndex& index_;
  const Console& console_;
  std::optional<u32> member_;

  Holdings holdings_;
  std::map<Rba, const ArchiveFile*> by_start_;
  std::map<Rba, const ArchiveFile*> by_end_;
  std::set<std::string> prefixes_;
};

}  // namespace

Sorting sort_files(std::span<const LogIndex> indexes, std::span<const ArchiveFile> files,
                   const Console& console) {
  std::vector<Gatherer> gatherers;
  gatherers.reserve(indexes.size());
  for (const LogIndex& index : indexes) {
    gatherers.emplace_back(index, console);
  }
  Sorting sorting;
  Files& left = sorting.strays;
  std::ranges::transform(files, std::back_inserter(left),
                         [](const ArchiveFile& file) { return &file; });
  std::ranges::stable_sort(left, {}, rbas_of);
  const auto offer = [&](bool (Gatherer::*step)(const ArchiveFile&)) {
    Files rest;
    for (const ArchiveFile* file : left) {
      if (std::ranges::none_of(gatherers,
                               [&](Gatherer& gatherer) { return (gatherer.*step)(*file); })) {
        rest.push_back(file);
      }
    }
    left = std::move(rest);
  };
  offer(&Gatherer::by_name);
  offer(&Gatherer::by_content);
  // A chain grows forward in the first pass, and backward in the second.
  for (int pass = 0; pass < 2; ++pass) {
    offer(&Gatherer::by_place);
    std::ranges::reverse(left);
  }
  offer(&Gatherer::by_prefix);
  offer(&Gatherer::by_claim);
  std::ranges::transform(gatherers, std::back_inserter(sorting.maps), &Gatherer::finish);
  return sorting;
}

std::vector<Clash> find_clashes(const Holdings& holdings, const LogIndex& index) {
  std::vector<Clash> clashes;
  const Held* previous = nullptr;
  for (const Held& held : holdings.held) {
    const Range<Rba>& rbas = held.span.rbas;
    if (index.surviving(held.span) != rbas) {
      continue;
    }
    const std::string names =
        previous != nullptr
            ? fmt::format("{} and {}", previous->file->path.string(), held.file->path.string())
            : "";
    if (previous != nullptr && previous->span.rbas == rbas) {
      if (previous->file->size == held.file->size && previous->file->digest != held.file->digest) {
        clashes.push_back(
            {previous, &held, true,
             fmt::format("{} both hold RBA {}, but their bytes differ", names, to_string(rbas))});
      }
      continue;
    }
    if (previous != nullptr && previous->span.rbas.last + 1 == rbas.first &&
        !index.restarted_at(rbas.first)) {
      if (const std::string problem = broken_seam(*previous->file, *held.file); !problem.empty()) {
        clashes.push_back(
            {previous, &held, false,
             fmt::format("{} are not one log, though their RBAs meet. As for the second, {}", names,
                         problem)});
      }
    }
    previous = &held;
  }
  return clashes;
}

}  // namespace arclog::bsds
