#include "bsds/recovery/target.h"

#include <algorithm>
#include <set>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

/// The member record's, or the listed name with the last digit of each copy.
DataSetName bsds_name(const Bsds& bsds, unsigned copy, Notes& notes) {
  const auto own = std::ranges::find(bsds.members, bsds.member, &Member::name);
  if (own != bsds.members.end() && !own->bsds1.empty() && !own->bsds2.empty()) {
    return copy == 1 ? own->bsds1 : own->bsds2;
  }
  std::string name = bsds.name.text();
  const bool is_offloaded = bsds.name.numbered('B') || bsds.name.numbered('C');
  if (!is_offloaded && (name.ends_with('1') || name.ends_with('2'))) {
    name.back() = static_cast<char>('0' + copy);
    return DataSetName::of(name);
  }
  if (!is_offloaded && !name.empty() && copy == bsds.copy) {
    return bsds.name;
  }
  name = fmt::format("{}.BSDS0{}", bsds.label(), copy);
  notes.push_back(fmt::format(
      "the listing does not show the name of BSDS {}, so {} is a guess. Set it in the site file",
      copy, name));
  return DataSetName::of(name);
}

/// Enough for the largest log that is listed.
u32 log_megabytes(const Bsds& bsds) {
  constexpr u64 kLeast = 8;
  constexpr u64 kMost = u64{768} * 1024;
  u64 largest = 0;
  for (const LogCopy& copy : bsds.copies) {
    for (const std::vector<LogEntry>* list : {&copy.actives, &copy.archives}) {
      for (const LogEntry& entry : *list) {
        largest = std::max(largest, entry.span.rbas.last.low - entry.span.rbas.first.low);
      }
    }
  }
  return static_cast<u32>(std::clamp(largest / kMiB + 1, kLeast, kMost));
}

}  // namespace

Target choose_target(const Bsds& bsds, const MemberSite& site, Notes& notes) {
  constexpr u32 kBsdsMegabytes = 15;  // As in IBM's installation job.
  Target target{.bsds_volumes = site.bsds.volumes,
                .bsds_megabytes = site.bsds.megabytes != 0 ? site.bsds.megabytes : kBsdsMegabytes,
                .active_logs = site.active_logs};
  target.small_records = std::ranges::any_of(bsds.header, [](const std::string& line) {
    return squeeze(line).contains("DSNJCNVB CONVERSION PROGRAM HAS NOT RUN");
  });
  Allocation& logs = target.active_logs;
  logs.megabytes = logs.megabytes != 0 ? logs.megabytes : log_megabytes(bsds);
  std::set<DataSetName> seen;
  for (const unsigned copy : kCopies) {
    const std::vector<DataSetName>& stated = site.bsds.names.at(copy - 1);
    target.bsds.at(copy - 1) = stated.empty() ? bsds_name(bsds, copy, notes) : stated[0];
    std::vector<DataSetName>& names = logs.names.at(copy - 1);
    if (names.empty()) {
      std::ranges::transform(bsds.log(copy).actives, std::back_inserter(names), &LogEntry::name);
    }
    std::vector<DataSetName> all = names;
    all.push_back(target.bsds.at(copy - 1));
    for (const DataSetName& name : all) {
      if (!seen.insert(name).second) {
        throw Error(Fault::usage,
                    fmt::format("{} is named twice among the BSDSs and active logs", name));
      }
    }
  }
  return target;
}

}  // namespace arclog::bsds
