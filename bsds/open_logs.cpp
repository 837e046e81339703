#include "bsds/open_logs.h"

#include "bsds/proofs.h"

namespace arclog::bsds {
namespace {

using reader::Found;
using reader::LogPlan;
using reader::Volume;

ArchiveFile file_of(const Volume& volume) {
  return {.path = volume.path,
          .name = archive_name(volume.path, volume.name),
          .size = volume.rbas.last.low - volume.base.low + 1,
          .rbas = volume.rbas,
          .lrsns = volume.clocks,
          .stream = volume.stream};
}

/// 0 if it is not of this log.
unsigned copy_of(const ArchiveFile& file, const Range<Rba>& rbas, const LogIndex& index,
                 std::string& problem) {
  if (const DataSet* listed = index.find(file.data_set())) {
    // One volume of several holds only a part.
    const bool is_part = listed->volumes > 1 && listed->span.rbas.contains(rbas.first) &&
                         listed->span.rbas.contains(rbas.last);
    problem = is_part ? "" : disagreement(listed->span, file, index);
    return listed->copy;
  }
  if (const unsigned copy = index.copy_of(file.data_set()); copy != 0) {
    return copy;
  }
  const bool stands_in =
      std::ranges::any_of(index.starting_at(rbas.first), [&](const DataSet& set) {
        return has_clock(set.span) && disagreement(set.span, file, index).empty();
      });
  return stands_in ? kCopies.size() + 1 : 0;
}

bool concerns_all(const reader::Unusable& file) {
  return file.error.fault() == Fault::absent || !file.has_archive_name;
}

/// An unusable file that another copy stands in for is only noted.
void add_unusable(const reader::Unusable& file, const LogIndex& index, const RbaSet& held,
                  LogPlan& plan, std::vector<reader::Unusable>& unusable) {
  const DataSetName name = DataSetName::parse(archive_name(file.path, "")).value_or(DataSetName());
  const DataSet* listed = index.find(name);
  const std::optional<Range<Rba>> needed =
      listed != nullptr ? index.surviving(listed->span) : std::nullopt;
  if (listed != nullptr && (!needed || held.covers(*needed))) {
    plan.notes.push_back(
        fmt::format("another copy stands in for {}: {}", file.path.string(), file.error.what()));
  } else if (index.copy_of(name) != 0 && !concerns_all(file)) {
    unusable.push_back(file);
  }
}

LogPlan plan_of(const Bsds& bsds, const Found& found, std::vector<reader::Unusable>& unusable) {
  const LogIndex index(bsds);
  LogPlan plan{.label = bsds.label(), .unused = index.skipped()};
  std::multimap<unsigned, Volume> by_copy;
  std::vector<reader::Unusable> failed = found.unusable;
  for (Volume volume : found.volumes) {
    const ArchiveFile file = file_of(volume);
    std::string problem;
    const unsigned copy =
        !is_db2z(volume.stream.format) ? 0 : copy_of(file, volume.rbas, index, problem);
    if (!problem.empty()) {
      failed.push_back({volume.path, Error(Fault::conflict, problem)});
    } else if (const auto rbas = copy != 0 ? index.surviving(file.span(bsds)) : std::nullopt) {
      volume.lost = rbas->last == volume.rbas.last ? volume.lost : 0;
      volume.rbas = *rbas;
      plan.member = volume.stream.member.value_or(plan.member);
      by_copy.emplace(copy, std::move(volume));
    }
  }
  std::vector<Range<Rba>> ranges;
  for (auto& [copy, volume] : by_copy) {
    ranges.push_back(volume.rbas);
    if (index.restarted_at(volume.rbas.first)) {
      plan.restarts.insert(volume.rbas.first);
    }
    plan.volumes.push_back(std::move(volume));
  }
  const RbaSet held(std::move(ranges));
  for (const reader::Unusable& file : failed) {
    add_unusable(file, index, held, plan, unusable);
  }
  if (const RbaSet listed = index.archived(1) + index.archived(2); !listed.empty()) {
    plan.expected = {listed.ranges().front().first, listed.ranges().back().last};
  }
  return plan;
}

}  // namespace

std::unique_ptr<reader::Logs> open_logs(const LogRequest& request, FileSystem& files,
                                        const Workers& workers) {
  const Found found = reader::find_volumes(files, request.paths, workers);
  std::vector<LogPlan> plans;
  std::vector<reader::Unusable> unusable;
  if (request.inventory.empty()) {
    plans = reader::plan_logs(found, request.timeline, files, workers.pool, request.anchor);
    unusable = found.unusable;
  } else {
    std::ranges::copy_if(found.unusable, std::back_inserter(unusable), concerns_all);
  }
  for (const Bsds& bsds : request.inventory) {
    LogPlan plan = plan_of(bsds, found, unusable);
    if (!plan.volumes.empty()) {
      plans.push_back(std::move(plan));
    } else if (!request.member) {
      unusable.push_back(
          {bsds.label(), Error(Fault::damaged, "none of its archives is among the files")});
    }
  }
  if (request.member && !plans.empty() &&
      std::erase_if(plans, [&](const LogPlan& it) { return it.member != request.member; }) != 0 &&
      plans.empty()) {
    throw Error(Fault::absent, fmt::format("found no archive log of member {}", *request.member));
  }
  return std::make_unique<reader::Logs>(std::move(plans), std::move(unusable), files, workers);
}

}  // namespace arclog::bsds
