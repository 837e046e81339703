#include "codec/rows/db2z/harvest.h"

#include <fmt/format.h>

#include "codec/framing/db2z/layout.h"

namespace arclog::rows {
namespace {

using reader::Status;

class Harvester {
 public:
  Harvester(const BodyLayout& layout, DictionaryStore& store, bool saves)
      : layout_(layout), store_(store), saves_(saves) {}

  void take(const reader::Log& log, const reader::Volume& volume, FileSystem& files) {
    const reader::OpenVolume file(files, volume, log.pool());
    std::vector<Range<Rba>> ranges{volume.rbas};
    if (const container::Archive* archive = file.content.archive();
        archive != nullptr && archive->summary().base && archive->summary().flaws.empty() &&
        (archive->summary().incomplete & container::kLandmarksCut) == 0) {
      ranges.clear();
      for (const Landmark& landmark : archive->summary().landmarks) {
        if (landmark.kind == Landmark::Kind::dictionary &&
            volume.rbas.contains(landmark.position)) {
          ranges.push_back({landmark.position, landmark.position});
        }
      }
    }
    bool whole = true;
    for (const Range<Rba>& range : ranges) {
      reader::LogCursor cursor(log, range, false);
      for (Status status = cursor.next(); status != Status::end; status = cursor.next()) {
        if (status > Status::end) {
          result.problems.push_back(reader::describe(cursor.problem()));
          whole = false;
        } else if ((u32{cursor.record().type} << 16 | cursor.record().subtype) ==
                   db2z::kDictionary) {
          whole = take(cursor.record(), status == Status::cut, file.input) && whole;
        }
      }
    }
    if (whole && volume.clocks) {
      const Harvested stretch{log.plan().member, volume.rbas, *volume.clocks};
      saves_ ? store_.save(stretch) : store_.learn(stretch);
    }
  }

  Harvest result;

 private:
  /// False if the store will not know that a version ended here.
  bool take(const LogRecord& record, bool cut, const InputFile& source) {
    const Bytes body = record.body();
    if (!record.lrsn || body.size() < std::max(layout_.dictionary_at, layout_.part_at + 2) ||
        record.object.value_or(0) == 0) {
      return false;
    }
    const auto [dbid, psid] = split_object(record.object.value_or(0), record.format);
    const DictionaryMark mark{{static_cast<u16>(dbid), static_cast<u16>(psid),
                               std::max<u16>(load_big<u16>(&body[layout_.part_at]), 1)},
                              *record.lrsn};
    Bytes entries = cut ? Bytes() : body.subspan(layout_.dictionary_at);
    try {
      if (!cut) {
        std::ignore = Dictionary(entries);
      }
    } catch (const Error& error) {
      result.problems.push_back(
          fmt::format("the dictionary record at RBA {} does not fit the layout: {}",
                      to_string(record.position), error.what()));
      entries = {};
    }
    if (!saves_) {
      store_.learn(mark, entries);
    } else if (!entries.empty()) {
      ++(store_.save(mark, entries, source) ? result.added : result.known);
    }
    return !saves_ || !entries.empty();
  }

  const BodyLayout& layout_;
  DictionaryStore& store_;
  bool saves_;
};

}  // namespace

Harvest harvest(const reader::Logs& logs, const BodyLayout& layout, DictionaryStore& store,
                bool saves, FileSystem& files) {
  Harvester harvester(layout, store, saves);
  for (const reader::Log& log : logs.all()) {
    std::set<Range<Rba>> done;
    for (const reader::Volume& volume : log.plan().volumes) {
      if (is_db2z(log.format()) && done.insert(volume.rbas).second) {
        harvester.take(log, volume, files);
      }
    }
  }
  return std::move(harvester.result);
}

}  // namespace arclog::rows
