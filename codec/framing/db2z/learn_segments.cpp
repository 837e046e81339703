#include <set>

#include "codec/framing/db2z/learn.h"

namespace arclog::db2z {
namespace {

constexpr size_t kSampleSegments = 1200;
constexpr size_t kSampleSpans = 24;

/// A record that seems to span intervals, judged by lengths alone: its first segment ends where the
/// room ends. A few are whole records that fit exactly.
struct Spanned {
  Bytes first;
  std::vector<Bytes> middles;
  Bytes last;
};

struct Chains {
  /// Segments with a neighbour on both sides, or before free space, can only be whole records.
  std::vector<Bytes> wholes;
  /// Records that start an interval, which the sample needs only if it has no others.
  std::vector<Bytes> leading;
  std::vector<Spanned> spans;
  Bytes unfinished;  ///< The segment that fills the block's last interval, if one does.
};

/// An interval may start with the rest of a record, whose data must not be taken for a header. A
/// type has few bits set, and an RBA leaves zeros in a wide slot.
bool resembles_header(const Form& form, Bytes segment) {
  constexpr int kRbaSize = 10;
  const auto padded = [&](Slot slot) {
    return std::ranges::count(segment.subspan(slot.at, slot.size), 0) >= slot.size - kRbaSize;
  };
  return std::popcount(load_big<u16>(&segment[form.type_at])) <= 3 && padded(form.urid) &&
         padded(form.link);
}

Chains follow_chains(const Form& form, Bytes block) {
  Chains chains;
  std::optional<Spanned> open;
  for (size_t start = 0;
       start + kInterval <= block.size() &&
       (chains.wholes.size() < kSampleSegments || chains.spans.size() < kSampleSpans) &&
       chains.wholes.size() < 8 * kSampleSegments;
       start += kInterval) {
    const Bytes interval = block.subspan(start, kInterval);
    u32 length = chained_length(form, interval.data(), 0, 0);
    const bool starts_record = length >= form.least_header && resembles_header(form, interval);
    if (open && starts_record &&
        interval[form.header_size_at] == open->first[form.header_size_at]) {
      open.reset();  // It only fitted exactly.
    }
    if (open && length == form.room()) {
      open->middles.push_back(interval.first(length));
      continue;
    }
    if (open && length != 0) {
      open->last = interval.first(length);
      chains.spans.push_back(std::move(*open));
    } else if (starts_record) {
      chains.leading.push_back(interval.first(length));
    }
    open.reset();
    for (u32 offset = length; length != 0; offset += length) {
      length = chained_length(form, interval.data(), offset, length);
      if (length < form.least_header) {
        break;
      }
      if (offset + length == form.room()) {
        open = Spanned{interval.subspan(offset, length), {}, {}};
      } else {
        chains.wholes.push_back(interval.subspan(offset, length));
      }
    }
  }
  chains.unfinished = open ? open->first : Bytes();
  return chains;
}

/// The bits of a segment's byte that are not part of a length.
u8 spare_bits(const Form& form, size_t at) {
  if (at + 2 < form.previous_at || at >= form.lengths_end()) {
    return 0xFF;
  }
  return at % 2 == 0 ? 0xF0 : 0;
}

/// The value of each bit in most segments, and the bits on which nearly all of them agree.
struct Consensus {
  u8 value = 0;
  u8 firm = 0;
};

Consensus consensus(std::span<const Bytes> segments, size_t at) {
  Consensus result;
  for (unsigned bit = 1; bit <= 0x80; bit <<= 1) {
    const auto set = static_cast<size_t>(std::ranges::count_if(
        segments, [&](Bytes segment) { return at < segment.size() && (segment[at] & bit) != 0; }));
    result.value |= static_cast<u8>(set * 2 > segments.size() ? bit : 0);
    result.firm |=
        static_cast<u8>(std::min(set, segments.size() - set) * 4 <= segments.size() ? bit : 0);
  }
  return result;
}

/// The mark is the earliest byte that tells whole records from both ends of spanned ones.
bool learn_marks(const Chains& chains, Layout& layout) {
  std::array<std::vector<Bytes>, 4> parts;
  parts[kWhole].assign(chains.wholes.begin(),
                       chains.wholes.begin() + std::min(std::ssize(chains.wholes), 200L));
  for (const Spanned& span : chains.spans) {
    parts[kFirst].push_back(span.first);
    parts[kMiddle].insert(parts[kMiddle].end(), span.middles.begin(), span.middles.end());
    parts[kLast].push_back(span.last);
  }
  for (u8 at = 0; !chains.spans.empty() && at < layout.form().urid.at; ++at) {
    std::array<Consensus, 4> found;
    u8 usable = spare_bits(layout.form(), at);
    for (size_t part = 0; part < parts.size(); ++part) {
      found[part] = consensus(parts[part], at);
      usable &= found[part].firm;
    }
    if (parts[kMiddle].empty()) {
      found[kMiddle].value = found[kFirst].value | found[kLast].value;
    }
    // Two bits that tell three parts apart leave one value for the fourth.
    if (parts[kWhole].empty()) {
      found[kWhole].value = found[kFirst].value ^ found[kMiddle].value ^ found[kLast].value;
    }
    const auto differs = [&](Part part) {
      return (found[part].value ^ found[kWhole].value) & usable;
    };
    const bool ends_differ = ((found[kFirst].value ^ found[kLast].value) & usable) != 0;
    if (!ends_differ || (!parts[kWhole].empty() && (differs(kFirst) == 0 || differs(kLast) == 0))) {
      continue;
    }
    layout.mark_at = at;
    layout.mark_mask = static_cast<u8>(differs(kFirst) | differs(kMiddle) | differs(kLast));
    std::ranges::transform(found, layout.marks.begin(),
                           [&](Consensus part) { return part.value & layout.mark_mask; });
    for (size_t byte = 0; byte < kMaxPrefix; ++byte) {
      layout.prefix_bytes[byte] =
          consensus(parts[kLast], byte).value & spare_bits(layout.form(), byte);
    }
    return true;
  }
  return false;
}

/// A small archive may have no whole spanned record, and yet end in a first segment. That shows in
/// a bit which is the same in all whole records.
void learn_first_mark(const Chains& chains, Layout& layout) {
  for (u8 at = 0;
       !chains.unfinished.empty() && !chains.wholes.empty() && at < layout.form().urid.at; ++at) {
    u8 differing = spare_bits(layout.form(), at);
    for (const Bytes whole : chains.wholes) {
      differing &= static_cast<u8>(whole[at] ^ chains.unfinished[at]);
    }
    if (differing != 0) {
      layout.mark_at = at;
      layout.mark_mask = differing;
      layout.marks.fill(chains.unfinished[at] & differing);
      layout.marks[kWhole] ^= differing;
      return;
    }
  }
}

/// With the right prefix, joined records are as long as whole ones of their type, and the trailer
/// of the interval where they start holds that length.
u8 learn_prefix(const Chains& chains, const Layout& layout) {
  const Form& form = layout.form();
  const auto type_of = [&](Bytes segment) { return load_big<u32>(&segment[form.type_at]); };
  std::set<std::pair<u32, size_t>> lengths;
  for (const Bytes whole : chains.wholes) {
    lengths.emplace(type_of(whole), whole.size());
  }
  u8 best = std::max<u8>(form.lengths_end(), layout.mark_at + 1);
  size_t best_score = 0;
  for (u8 prefix = best; prefix <= kMaxPrefix; ++prefix) {
    size_t score = 0;
    for (const Spanned& span : chains.spans) {
      const size_t length = span.first.size() + span.middles.size() * (form.room() - prefix) +
                            span.last.size() - prefix;
      const u8* trailer = span.first.data() + span.first.size();
      bool stated = false;
      for (size_t at = 0; at + 2 <= form.trailer; ++at) {
        stated = stated || load_big<u16>(trailer + at) == length;
      }
      score += lengths.count({type_of(span.first), length}) + (stated ? 2 : 0);
    }
    if (score > best_score) {
      best_score = score;
      best = prefix;
    }
  }
  return best;
}

std::optional<Knowledge> learn_as(bool extended, Bytes block) {
  Knowledge known{.layout = {.extended = extended}};
  Layout& layout = known.layout;
  const Form& form = layout.form();
  const Chains chains = follow_chains(form, block);
  std::vector<Bytes> starts = chains.wholes;
  std::ranges::transform(chains.spans, std::back_inserter(starts), &Spanned::first);
  Votes<u8> header_sizes;
  for (const Bytes start : starts.empty() ? chains.leading : starts) {
    header_sizes.add(start[form.header_size_at] <= start.size() ? start[form.header_size_at] : 0);
  }
  layout.header_size = header_sizes.majority().value_or(0);
  if (extended ? layout.header_size < form.least_header : layout.header_size != form.least_header) {
    return std::nullopt;
  }
  known.doubt = (learn_marks(chains, layout) ? 0U : kNoMarks) |
                (chains.wholes.empty() ? kNoWholeRecords : 0U) |
                (chains.spans.size() < kSampleSpans ? kFewSpans : 0U);
  if (chains.spans.empty()) {
    learn_first_mark(chains, layout);
  }
  layout.prefix = learn_prefix(chains, layout);
  std::fill(layout.prefix_bytes.begin() + layout.prefix, layout.prefix_bytes.end(), 0);
  return known;
}

}  // namespace

std::optional<Knowledge> learn_segments(Bytes block) {
  std::optional<Knowledge> known = learn_as(true, block);
  return known ? known : learn_as(false, block);
}

}  // namespace arclog::db2z
