#include "codec/container/summary_builder.h"

#include <utility>

namespace arclog::container {

void SummaryBuilder::add(Bytes block, size_t frame_size, const Framing* framing,
                         const Survey* survey) {
  const u64 offset = summary_.size;
  summary_.size += block.size();
  BlockEntry entry{static_cast<u32>(frame_size), std::nullopt};
  if (survey != nullptr && belongs(*survey, offset)) {
    entry.log = add_log(*framing, *survey, offset, block.size());
  } else if (covered_ && (block[0] != 0 || !uniform(block)) && !is_older_segment(survey, offset)) {
    flaws_.push_back({offset, summary_.size - 1});
  }
  std::ranges::sort(flaws_, {}, &Range<u64>::first);
  for (const Range<u64>& flaw : flaws_) {
    add_flaw(flaw);
  }
  flaws_.clear();
  summary_.blocks.push_back(std::move(entry));
}

bool SummaryBuilder::belongs(const Survey& survey, u64 offset) {
  if (!survey.covered) {
    return false;
  }
  if (!covered_) {
    summary_.stream = survey.stream;
    if (survey.base && survey.base->low >= offset) {
      summary_.base = Rba{survey.base->high, survey.base->low - offset};
    }
    return true;
  }
  return survey.stream.format == summary_.stream.format &&
         survey.stream.system == summary_.stream.system &&
         (!summary_.base || survey.base == *summary_.base + offset);
}

bool SummaryBuilder::is_older_segment(const Survey* survey, u64 offset) const {
  if (survey == nullptr || !survey->base || !summary_.base || summary_.stream.segment_size == 0) {
    return false;
  }
  const Rba expected = *summary_.base + offset;
  return survey->base < expected &&
         (expected.low - survey->base->low) % summary_.stream.segment_size == 0;
}

BlockLog SummaryBuilder::add_log(const Framing& framing, const Survey& survey, u64 offset,
                                 size_t size) {
  const Range<u64> covered = survey.covered.value_or(Range<u64>{});
  if (const u64 expected = covered_ ? covered_->last + 1 : 0; expected < offset + covered.first) {
    flaws_.push_back({expected, offset + covered.first - 1});
  }
  if (stop_ && survey.first_record) {
    flaws_.push_back({*stop_, offset + *survey.first_record - 1});
    stop_.reset();
  }
  stop_ = survey.stop ? offset + *survey.stop : stop_;
  summary_.seams.leading = covered_ ? summary_.seams.leading : survey.seams.leading;
  summary_.seams.missing = survey.first_record ? survey.seams.missing : summary_.seams.missing;
  extend(covered_, {offset + covered.first, offset + covered.last});
  for (const Range<u64>& flaw : survey.flaws) {
    flaws_.push_back({offset + flaw.first, offset + flaw.last});
  }
  // A segment that changes timeline is named for the later one.
  summary_.stream.member = survey.stream.member ? survey.stream.member : summary_.stream.member;

  BlockLog log{.extent = {.lrsns = survey.lrsns, .times = survey.times},
               .first_record = survey.first_record};
  if (summary_.base) {
    const Rba start = *summary_.base + offset;
    log.extent.positions = {start + covered.first, start + std::min<u64>(covered.last, size - 1)};
  }
  if (survey.sequence) {
    log.extent.positions = survey.positions;
    add_sequence(survey, *survey.sequence);
  }
  Writer layout;
  framing.save(layout);
  if (summary_.layouts.empty() || !same_bytes(summary_.layouts.back(), layout.bytes())) {
    summary_.layouts.push_back(layout.release());
  }
  log.layout = static_cast<u32>(summary_.layouts.size() - 1);
  std::set<u64> objects;
  for (const Tally& tally : survey.tallies) {
    if (tally.records != 0) {
      log.extent.records += tally.records;
      objects.insert(tally.object);
      add_tally(tally);
    }
  }
  for (const Tally& tally : survey.tallies) {
    // What the pieces of records cost.
    if (tally.records == 0 && tally.object != 0 && tallies_.contains({tally.object, tally.type})) {
      add_tally(tally);
    }
  }
  log.objects = ObjectFilter::of(std::vector(objects.begin(), objects.end()));

  summary_.extent.records += log.extent.records;
  if (survey.lrsns) {
    extend(summary_.extent.lrsns, *survey.lrsns);
  }
  if (survey.times) {
    widen(summary_.extent.times, survey.times->first);
    widen(summary_.extent.times, survey.times->last);
  }
  for (const ObjectName& name : survey.names) {
    if (!named_.contains(name.object) && has_room(named_.size(), kNamesCut)) {
      named_.insert(name.object);
      summary_.names.push_back(name);
    }
  }
  for (Landmark landmark : survey.landmarks) {
    if (summary_.base && has_room(summary_.landmarks.size(), kLandmarksCut)) {
      summary_.landmarks.push_back(landmark);
    }
  }
  for (const UnitSighting& unit : survey.units) {
    add_unit(unit, offset);
  }
  return log;
}

void SummaryBuilder::add_sequence(const Survey& survey, const Sequence& own) {
  Sequence& all = summary_.sequence;
  all.unbroken = all.unbroken && own.unbroken;
  all.start = summary_.extent.positions ? all.start : own.start;
  if (survey.positions) {
    extend(summary_.extent.positions,
           {own.start.value_or(survey.positions->first), survey.positions->last});
  }
  if (!survey.keeps_next) {
    all.next = own.next;
    all.next_receiver = own.next_receiver;
  }
  for (const Receiver& receiver : own.receivers) {
    if (all.receivers.empty() || all.receivers.back().number != receiver.number) {
      all.receivers.push_back(receiver);
    }
  }
}

void SummaryBuilder::add_tally(const Tally& tally) {
  std::pair key{tally.object, tally.type};
  if (!tallies_.contains(key) && !has_room(tallies_.size(), kTalliesMerged)) {
    key = {0, tallies_.contains({0, tally.type}) ? tally.type : 0};
  }
  Tally& sum = tallies_.try_emplace(key, Tally{key.second, key.first}).first->second;
  sum.records += tally.records;
  sum.bytes += tally.bytes;
  sum.stored += tally.stored;
}

void SummaryBuilder::add_unit(const UnitSighting& unit, u64 offset) {
  if (const auto known = units_.find(unit.id); known != units_.end()) {
    known->second.ends |= unit.ends;
    if (known->second.begins && known->second.ends) {
      units_.erase(known);
    }
  } else if (!(unit.begins && unit.ends) && has_room(units_.size(), kUnitsCut)) {
    units_.emplace(unit.id, EdgeUnit{unit.id, offset + unit.first_offset, unit.begins, unit.ends});
  }
}

void SummaryBuilder::add_flaw(Range<u64> flaw) {
  std::vector<Range<u64>>& flaws = summary_.flaws;
  while (!flaws.empty() && flaw.first <= flaws.back().last + 1) {
    flaw = {std::min(flaw.first, flaws.back().first), std::max(flaw.last, flaws.back().last)};
    flaws.pop_back();
  }
  if (has_room(flaws.size(), kFlawsCut)) {
    flaws.push_back(flaw);
  }
}

bool SummaryBuilder::has_room(size_t size, Incomplete list) {
  summary_.incomplete |= size < kMaxListed ? u8{0} : u8{list};
  return size < kMaxListed;
}

Summary SummaryBuilder::finish(std::string name, const Digest& digest) {
  summary_.name = std::move(name);
  summary_.digest = digest;
  // A few records are in order by chance.
  constexpr u64 kLeastProof = 16;
  if (states_positions(summary_.stream.format) && summary_.extent.records < kLeastProof) {
    summary_.sequence.unbroken = false;
  }
  if (summary_.base && covered_) {
    summary_.extent.positions = {*summary_.base + covered_->first,
                                 *summary_.base + std::min(covered_->last, summary_.size - 1)};
  }
  for (const auto& [key, tally] : tallies_) {
    summary_.tallies.push_back(tally);
  }
  for (const auto& [id, unit] : units_) {
    summary_.units.push_back(unit);
  }
  return std::move(summary_);
}

}  // namespace arclog::container
