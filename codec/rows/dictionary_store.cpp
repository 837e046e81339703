#include "codec/rows/dictionary_store.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "codec/base/checksum.h"
#include "codec/base/cursor.h"
#include "codec/base/folder.h"
#include "codec/base/output_file.h"
#include "codec/base/version.h"

namespace arclog::rows {
namespace {

constexpr std::string_view kHarvests = "harvested.txt";
/// A file has the entries, its version, and a checksum of both, since CMPSC has none of its own.
constexpr u16 kVersion = 1;
constexpr size_t kEnding = sizeof kVersion + sizeof(u64);
constexpr Lrsn kNever{0xFFFF, ~u64{0}};

u64 hex_at(std::string_view text, size_t at, size_t size) {
  u64 value = 0;
  const std::string_view digits = text.substr(std::min(at, text.size()), size);
  std::from_chars(digits.begin(), digits.end(), value, 16);
  return value;
}

template <class T>
T point_at(std::string_view text, size_t at) {
  return {static_cast<u16>(hex_at(text, at, 4)), hex_at(text, at + 4, 16)};
}

std::string line_of(const Harvested& it) {
  return fmt::format("{:02X} {} {}-{}", it.member, to_string(it.rbas), to_string(it.lrsns.first),
                     to_string(it.lrsns.last));
}

}  // namespace

DictionaryStore::DictionaryStore(FileSystem& files, Path folder)
    : files_(files), folder_(std::move(folder)) {
  for (const std::string& name : !folder_.empty() && present(folder_)
                                     ? list_folder(files, folder_)
                                     : std::vector<std::string>{}) {
    const auto id = [&](size_t at) { return static_cast<u16>(hex_at(name, at, 4)); };
    const DictionaryMark mark{
        {id(0), id(5), id(10)}, point_at<Lrsn>(name, 15), name.ends_with(".start.edict")};
    if (path_of(mark).filename() == name) {
      marks_[mark];
    }
  }
}

Path DictionaryStore::path_of(const DictionaryMark& mark) const {
  return folder_ / fmt::format("{:04X}.{:04X}.{:04X}.{}.{}.edict", mark.partition.dbid,
                               mark.partition.psid, mark.partition.part, to_string(mark.lrsn),
                               mark.starts ? "start" : "end");
}

const Buffer& DictionaryStore::bytes_of(Marks::iterator mark) {
  std::optional<Buffer>& bytes = mark->second.bytes;
  if (bytes) {
    return *bytes;
  }
  const Path path = path_of(mark->first);
  const std::string stored =
      concerning(path, [&] { return InputFile(files_, path).read_all(kMiB); });
  const Bytes all = arclog::bytes_of(stored);
  if (all.size() < kEnding || checksum(all.first(all.size() - sizeof(u64))) !=
                                  load_little<u64>(all.last(sizeof(u64)).data())) {
    throw Error(Fault::damaged,
                path.string() + " is damaged. Remove it, and add or harvest it again");
  }
  require_version(path.string(), load_little<u16>(all.last(kEnding).data()), kVersion);
  return bytes.emplace(all.begin(), all.end() - kEnding);
}

const Dictionary* DictionaryStore::dictionary_of(Marks::iterator mark) {
  std::optional<Dictionary>& dictionary = mark->second.dictionary;
  return dictionary               ? &*dictionary
         : bytes_of(mark).empty() ? nullptr
                                  : &dictionary.emplace(bytes_of(mark));
}

bool DictionaryStore::save(const DictionaryMark& mark, Bytes entries, const InputFile& source) {
  if (!marks_.contains(mark)) {
    try {
      OutputFile out(files_, path_of(mark), false, Durability::lasting);
      Writer stored;
      stored.append(entries);
      stored.little<u16>(kVersion);
      stored.little<u64>(checksum(stored.bytes()));
      out.write(stored.bytes());
      out.commit_for_folder(source);
      learn(mark, entries);
      return true;
    } catch (const Error& error) {
      if (error.fault() != Fault::conflict) {
        throw;
      }
    }
  }
  if (!same_bytes(bytes_of(marks_.try_emplace(mark).first), entries)) {
    throw Error(Fault::conflict,
                path_of(mark).string() +
                    " holds another dictionary for that log point. Remove it if it is wrong");
  }
  return false;
}

void DictionaryStore::note(FileSystem& files, const Path& folder, const Harvested& stretch) {
  const Path path = folder / kHarvests;
  if (!present(path)) {
    try {
      OutputFile(files, path, false, Durability::cached).commit_shared();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another job made it, or opening it
                              // says why not.
    }
  }
  // A line that is lost or torn only leaves that stretch unproved.
  const Descriptor file(files, files.open(path, O_WRONLY | O_APPEND, 0));
  if (file.number() < 0) {
    throw_errno("write " + path.string());
  }
  OutputFile(files, file.number()).write(arclog::bytes_of(line_of(stretch) + "\n"));
}

void DictionaryStore::learn(const DictionaryMark& mark, Bytes entries) {
  if (const auto [entry, fresh] = marks_.try_emplace(mark); fresh) {
    entry->second.bytes.emplace(entries.begin(), entries.end());
  }
}

void DictionaryStore::learn(const Harvested& stretch) { harvests_.push_back(stretch); }

std::optional<Lrsn> DictionaryStore::harvested_from(Lrsn end) {
  if (!std::exchange(read_harvests_, true) && !folder_.empty() && present(folder_ / kHarvests)) {
    std::istringstream lines(InputFile(files_, folder_ / kHarvests).read_all(1024 * kMiB));
    for (std::string line; std::getline(lines, line);) {
      const Harvested stretch{static_cast<u32>(hex_at(line, 0, 2)),
                              {point_at<Rba>(line, 3), point_at<Rba>(line, 24)},
                              {point_at<Lrsn>(line, 45), point_at<Lrsn>(line, 66)}};
      if (line_of(stretch) == line) {
        harvests_.push_back(stretch);
      }
    }
  }
  std::ranges::sort(harvests_);
  std::vector<Harvested> runs;
  for (const Harvested& next : harvests_) {
    if (runs.empty() || runs.back().member != next.member ||
        runs.back().rbas.last + 1 < next.rbas.first) {
      runs.push_back(next);
    }
    runs.back().rbas.last = std::max(runs.back().rbas.last, next.rbas.last);
    runs.back().lrsns.last = std::max(runs.back().lrsns.last, next.lrsns.last);
  }
  harvests_ = std::move(runs);
  // Any member may have logged another. Each one's first stretch is taken to reach back to the
  // others'.
  std::optional<Lrsn> earliest;
  std::optional<Lrsn> after_gap;
  for (size_t at = 0; at < harvests_.size(); ++at) {
    const Harvested& run = harvests_[at];
    if (run.lrsns.contains(end)) {
      earliest = std::min(earliest.value_or(run.lrsns.first), run.lrsns.first);
    }
    if (at != 0 && harvests_[at - 1].member == run.member && harvests_[at - 1].lrsns.last < end) {
      after_gap = std::max(after_gap, std::optional(std::min(run.lrsns.first, end)));
    }
  }
  return earliest ? std::max(earliest, after_gap) : std::nullopt;
}

DictionaryStore::InForce DictionaryStore::in_force(const Partition& partition, Lrsn lrsn) {
  const auto next = marks_.upper_bound({partition, lrsn, true});
  const auto last = next != marks_.begin() && std::prev(next)->first.partition == partition
                        ? std::prev(next)
                        : marks_.end();
  const bool started = last != marks_.end() && last->first.starts;
  if (next == marks_.end() || next->first.partition != partition) {
    return {started ? dictionary_of(last) : nullptr, kNever};
  }
  const Lrsn end = next->first.lrsn;
  if (started &&
      (next->first.starts || bytes_of(next).empty() || bytes_of(next) == bytes_of(last))) {
    return {dictionary_of(last), end};
  }
  const std::optional<Lrsn> from = next->first.starts ? std::nullopt : harvested_from(end);
  return from && from <= lrsn ? InForce{dictionary_of(next), end}
                              : InForce{nullptr, from.value_or(end)};
}

std::vector<DictionaryStore::Version> DictionaryStore::versions() {
  std::vector<Version> all;
  for (auto mark = marks_.begin(); mark != marks_.end(); ++mark) {
    const auto& [partition, lrsn, starts] = mark->first;
    Version* before = !all.empty() && all.back().partition == partition ? &all.back() : nullptr;
    const bool ends_it = before != nullptr && !before->until;
    if (ends_it) {
      before->until = lrsn;
    }
    if (ends_it && !starts && bytes_of(mark) == bytes_of(std::prev(mark))) {
      before->from_log = true;
    } else if (starts) {
      all.push_back({partition, lrsn, std::nullopt, false, bytes_of(mark).size()});
    } else {
      const std::optional<Lrsn> from = harvested_from(lrsn);
      all.push_back({partition,
                     from && before != nullptr
                         ? std::max(from, std::optional(std::prev(mark)->first.lrsn))
                         : from,
                     lrsn, true, bytes_of(mark).size()});
    }
  }
  std::ranges::reverse(all);
  std::ranges::stable_sort(all, {}, &Version::partition);
  return all;
}

std::vector<u16> DictionaryStore::parts(u16 dbid, u16 psid) const {
  std::vector<u16> found;
  for (auto mark = marks_.lower_bound({{dbid, psid, 0}});
       mark != marks_.end() && mark->first.partition.dbid == dbid &&
       mark->first.partition.psid == psid;
       ++mark) {
    if (found.empty() || found.back() != mark->first.partition.part) {
      found.push_back(mark->first.partition.part);
    }
  }
  return found;
}

std::vector<Path> DictionaryStore::ended_before(Lrsn lrsn) const {
  std::vector<Path> paths;
  for (auto mark = marks_.begin(); mark != marks_.end(); ++mark) {
    const auto next = std::next(mark);
    const bool followed = next != marks_.end() && next->first.partition == mark->first.partition &&
                          next->first.lrsn < lrsn;
    if (mark->first.starts ? followed : mark->first.lrsn < lrsn) {
      paths.push_back(path_of(mark->first));
    }
  }
  return paths;
}

}  // namespace arclog::rows
