#include "codec/framing/db2z/learn.h"
#include "codec/framing/db2z/packer.h"

namespace arclog::db2z {
namespace {

constexpr size_t kSampleIntervals = 96;

/// A real trailer, and what it might say.
struct Observation {
  const u8* trailer;
  Facts facts;
};

struct Observer {
  Bytes block;
  u32 room;
  std::vector<Observation> seen;

  void segment(u32 /*offset*/, u32 /*length*/, u32 /*previous*/, Part /*part*/) {}
  void close(u32 start, u32 /*used*/, const Facts& facts) {
    if (seen.size() < kSampleIntervals) {
      seen.push_back({&block[start + room], facts});
    }
  }
};

std::vector<Observation> observe(std::span<const FoundRecord> records, Bytes block,
                                 const Layout& layout, u64 base) {
  Observer observer{block, layout.form().room(), {}};
  Packer packer(layout, base, observer);
  u32 end = 0;
  for (const FoundRecord& record : records) {
    if (record.end != record_end(layout, record.offset, record.length)) {
      continue;
    }
    if (record.offset != end && (end == 0 || record.offset != round_up(end, kInterval))) {
      packer.skip(end, record.offset);
    }
    packer.record(record.offset, record.length, layout.value(record.data + layout.time_at));
    end = record.end;
  }
  return observer.seen;
}

/// Explains trailer bytes by facts, a field at a time, so that a field's high bytes are mapped even
/// though the sample never shows them change.
class TrailerMap {
 public:
  TrailerMap(std::span<const Observation> seen, Layout& layout) : seen_(seen), layout_(layout) {
    for (size_t at = 0; at < layout.form().trailer; ++at) {
      std::array<u8, 256> counts{};
      for (const Observation& one : seen) {
        ++counts[one.trailer[at]];
      }
      const auto* usual = std::ranges::max_element(counts);
      layout.trailer[at].constant = static_cast<u8>(usual - counts.begin());
      explained_[at] = *usual;
    }
  }

  /// Returns where the field's last byte lies.
  std::optional<int> map_field(Fact first, int size) {
    std::optional<int> found;
    const auto trailer = static_cast<int>(layout_.form().trailer);
    for (int shift = 1 - size; shift < trailer; ++shift) {
      const auto rule = [&](int byte) {
        return TrailerByte{0, static_cast<u8>(first + byte), 0xFF};
      };
      const auto lead = [&](int byte) {
        const int at = shift + byte;
        const bool inside = byte >= 0 && byte < size && at >= 0 && at < trailer;
        return inside ? gain(static_cast<size_t>(at), rule(byte)) : -1;
      };
      for (int anchor = 0; anchor < size; ++anchor) {
        if (lead(anchor) <= 0) {
          continue;
        }
        int byte = anchor;
        while (lead(byte - 1) >= 0) {
          --byte;
        }
        for (; lead(byte) >= 0; ++byte) {
          const int at = shift + byte;
          adopt(static_cast<size_t>(at), rule(byte));
        }
        found = byte == size && !found ? std::optional(shift + size - 1) : found;
        break;
      }
    }
    return found;
  }

  void map_flag(Fact flag) {
    const auto other = std::ranges::find_if(
        seen_, [&](const Observation& one) { return one.facts[flag] != seen_[0].facts[flag]; });
    for (size_t at = 0; other != seen_.end() && at < layout_.form().trailer; ++at) {
      const u8 mask = other->trailer[at] ^ seen_[0].trailer[at];
      const TrailerByte rule{static_cast<u8>(other->trailer[at] ^ (other->facts[flag] & mask)),
                             flag, mask};
      if (gain(at, rule) > 0) {
        adopt(at, rule);
      }
    }
  }

 private:
  [[nodiscard]] int matches(size_t at, const TrailerByte& rule) const {
    int count = 0;
    int left = static_cast<int>(seen_.size());
    for (const Observation& one : seen_) {
      count += one.trailer[at] == (rule.constant ^ (one.facts[rule.fact] & rule.mask)) ? 1 : 0;
      if (--left + count < needed()) {
        break;
      }
    }
    return count;
  }

  [[nodiscard]] int needed() const { return static_cast<int>(seen_.size() * 3 + 3) / 4; }

  /// Negative unless the rule holds nearly always, and at least as often as the byte's present one.
  [[nodiscard]] int gain(size_t at, const TrailerByte& rule) const {
    const int count = matches(at, rule);
    const int lead = count - explained_[at];
    return count < needed() || (lead == 0 && layout_.trailer[at].mask != 0) ? -1 : lead;
  }

  void adopt(size_t at, const TrailerByte& rule) {
    explained_[at] = matches(at, rule);
    layout_.trailer[at] = rule;
  }

  std::span<const Observation> seen_;
  Layout& layout_;
  std::array<int, kExtended.trailer> explained_{};
};

/// The trailer's RBA is the field that grows by 4096 from one interval to the next.
void learn_rba(std::span<const FoundRecord> records, Bytes block, Knowledge& known) {
  Layout& layout = known.layout;
  const Form& form = layout.form();
  for (u8 at = 0; at + form.value_size <= form.trailer && !layout.trailer_rba_at; ++at) {
    const std::optional<u64> base = base_in_trailers(layout, at, block);
    // After a lost interval the links and the first trailers show different bases, both right.
    // A lone interval needs a record that links to another in it.
    const auto is_linked_to = [&](const FoundRecord& target) {
      return target.offset != 0 && std::ranges::any_of(records, [&](const FoundRecord& it) {
               return layout.value(it.data + layout.link_at) == base.value_or(0) + target.offset;
             });
    };
    bool agrees =
        !known.base && base &&
        (block.size() >= size_t{2} * kInterval || std::ranges::any_of(records, is_linked_to));
    for (size_t start = 0;
         known.base && start + kInterval <= std::min(block.size(), kSampleIntervals * kInterval);
         start += kInterval) {
      agrees = agrees || layout.value(&block[start + form.room() + at]) == known.base->low + start;
    }
    if (!base || !agrees) {
      continue;
    }
    layout.trailer_rba_at = at;
    if (known.base) {
      known.base->low = *base;
    } else {
      Votes<u16> highs;
      for (size_t start = 0;
           start + kInterval <= std::min(block.size(), kSampleIntervals * kInterval);
           start += kInterval) {
        highs.add(layout.extended && at >= 2 ? load_big<u16>(&block[start + form.room() + at - 2])
                                             : 0);
      }
      known.base = Rba{highs.majority().value_or(0), *base};
    }
  }
}

/// Free space may keep what an output buffer held one round earlier.
void learn_free_space(Bytes block, Layout& layout) {
  constexpr size_t kProofs = 7;
  constexpr size_t kLeastFree = 12;
  constexpr size_t kIntervalsToTry = 256;
  const Form& form = layout.form();
  Votes<u16> distances;
  Votes<u8> fillers;
  const size_t count = block.size() / kInterval;
  for (size_t index = count;
       index-- > count - std::min(count, kIntervalsToTry) && distances.total() < kProofs;) {
    const u8* interval = &block[index * kInterval];
    u32 used = 0;
    for (u32 length = 0; (length = chained_length(form, interval, used, length)) != 0;) {
      used += length;
    }
    const Bytes free(interval + used, form.room() - used);
    if (used == 0 || free.size() < kLeastFree) {
      continue;
    }
    if (uniform(free)) {
      fillers.add(free[0]);
      continue;
    }
    u16 distance = 1;
    while (distance <= index &&
           !same_bytes(free, {free.data() - size_t{distance} * kInterval, free.size()})) {
      ++distance;
    }
    distances.add(distance <= index ? distance : 0);
  }
  layout.stale_distance =
      distances.total() * 4 > fillers.total() ? distances.majority().value_or(0) : 0;
  layout.filler = fillers.majority().value_or(0);
}

}  // namespace

std::optional<u64> base_in_trailers(const Layout& layout, u8 rba_at, Bytes block) {
  const size_t count = block.size() / kInterval;
  const auto base_of = [&](size_t index) -> std::optional<u64> {
    const u8* interval = &block[index * kInterval];
    const u64 rba = layout.value(interval + layout.form().room() + rba_at);
    const bool sound = rba % kInterval == 0 && rba >= index * kInterval &&
                       chained_length(layout.form(), interval, 0, 0) != 0;
    return sound ? std::optional(rba - index * kInterval) : std::nullopt;
  };
  if (count == 1) {
    return base_of(0);
  }
  // A wrong offset fails everywhere, so give up once enough sound-looking intervals have.
  size_t tries = kSampleIntervals;
  for (size_t index = 1; index < count && tries != 0; ++index) {
    if (const std::optional<u64> base = base_of(index); base && base == base_of(index - 1)) {
      return base;
    }
    tries -= chained_length(layout.form(), &block[index * kInterval], 0, 0) != 0 ? 1U : 0U;
  }
  return std::nullopt;
}

void learn_trailer(std::span<const FoundRecord> records, Bytes block, Knowledge& known) {
  Layout& layout = known.layout;
  learn_rba(records, block, known);
  learn_free_space(block, layout);
  const std::vector<Observation> seen =
      observe(records, block, layout, known.base.value_or(Rba{}).low);
  if (seen.empty()) {
    return;
  }
  TrailerMap map(seen, layout);
  const int unused = 8 - layout.form().value_size;
  const int last_end = map.map_field(kLastOffset, 2).value_or(0);
  for (const Fact fact :
       {kBegins, kEnds, kUsed, kFree, kBeginsWithPrefixes, kEndsWithPrefixes, kSegments}) {
    map.map_field(fact, 2);
  }
  for (const Fact fact : {kRba, kLastTime, kFirstTime}) {
    map.map_field(static_cast<Fact>(fact + unused), 8 - unused);
  }
  map.map_flag(kFull);
  // The walker trusts this field, so a few intervals that agree by chance are not enough.
  if (last_end > 0 && seen.size() >= 8 &&
      layout.trailer[static_cast<size_t>(last_end) - 1].fact == kLastOffset) {
    layout.trailer_last_at = last_end - 1;
  }
}

}  // namespace arclog::db2z
