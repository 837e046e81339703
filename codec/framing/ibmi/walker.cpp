#include "codec/framing/ibmi/walker.h"

#include <algorithm>

namespace arclog::ibmi {
namespace {

using Kind = Scanned::Kind;

constexpr size_t kLongestEntry = 16 * kMiB;
constexpr size_t kReceiverBlock = 32;
enum HeaderField : u8 {
  kReturned = 0,
  kFirstEntry = 4,
  kEntries = 8,
  kMore = 12,
  kNextReceiver = 13,
  kNextSequence = 33,
  kHeaderEnd = 53
};

bool has_kind(const Form& form, Bytes entry) {
  return std::ranges::all_of(entry.subspan(form.code, 3),
                             [](u8 byte) { return byte > 0xC0 && (byte & 0xF) <= 9; }) &&
         entry[form.code] < 0xF0;
}

size_t retrieved_size(Bytes bytes) {
  const auto to = [&](Displacement field) { return size_t{load_big<u32>(&bytes[field])}; };
  size_t end = kRetrieved.fixed;
  for (const auto& [field, size] : {std::pair<Displacement, size_t>{kToNulls, 4},
                                    {kToData, kDataHead},
                                    {kToXid, 140},
                                    {kToWorkUnit, 39},
                                    {kToReceiver, kReceiverBlock}}) {
    if (to(field) != 0 && (to(field) < kRetrieved.fixed || to(field) > kLongestEntry)) {
      return 0;
    }
    end = std::max(end, to(field) != 0 ? to(field) + size : 0);
  }
  if (to(kToData) != 0 && to(kToData) + kDataHead <= bytes.size()) {
    const std::optional<u64> length = read_digits(bytes.subspan(to(kToData), 5));
    if (!length) {
      return 0;
    }
    end = std::max(end, to(kToData) + kDataHead + *length);
  }
  if (to(kToNext) != 0) {
    return to(kToNext) >= end && to(kToNext) <= kLongestEntry ? to(kToNext) : 0;
  }
  return end;
}

}  // namespace

size_t entry_size(const Layout& layout, Bytes bytes) {
  const Form& form = form_of(layout.format);
  if (bytes.size() < form.fixed || !has_kind(form, bytes)) {
    return 0;
  }
  if (layout.format == LogFormat::ibmi_outfile) {
    return read_digits(bytes.first(form.code)) && read_time(form, bytes.data()) ? layout.record_size
                                                                                : 0;
  }
  // Clocks from 1982 to 2071.
  return bytes[form.time] >= 0x60 && load_big<u64>(&bytes[form.sequence]) != 0
             ? retrieved_size(bytes)
             : 0;
}

size_t header_size(Bytes bytes) {
  if (bytes.size() < kHeaderEnd || (bytes[kMore] != 0xF0 && bytes[kMore] != 0xF1)) {
    return 0;
  }
  const size_t returned = load_big<u32>(&bytes[kReturned]);
  const size_t first = load_big<u32>(&bytes[kFirstEntry]);
  if (load_big<u32>(&bytes[kEntries]) == 0) {
    return first == 0 && returned > kMore && returned <= 64
               ? std::clamp<size_t>(returned, kHeaderEnd, bytes.size())
               : 0;
  }
  return first > kMore && first < kKiB && returned >= first + kRetrieved.fixed &&
                 first < bytes.size() && entry_size({}, bytes.subspan(first)) != 0
             ? first
             : 0;
}

bool Walker::pass_header() {
  const Bytes rest = window_.bytes.subspan(at_);
  const size_t size = layout_.format == LogFormat::ibmi_buffer ? header_size(rest) : 0;
  if (size != 0) {
    const std::optional<u64> sequence = rest[kMore] == 0xF1 && size >= kHeaderEnd
                                            ? read_digits(rest.subspan(kNextSequence, 20))
                                            : std::nullopt;
    continuation.emplace(
        sequence
            ? std::optional(std::pair(read_name(rest.subspan(kNextReceiver, kNameSize)), *sequence))
            : std::nullopt);
    const auto [receiver, first] = continuation->value_or(std::pair<std::string, u64>());
    expected_ = {std::exchange(layout_.stated_receiver, receiver),
                 std::exchange(layout_.stated_sequence, first)};
    at_ += size;
  }
  return size != 0;
}

std::optional<Walked> Walker::next() {
  while (at_ < window_.size) {
    const size_t start = at_;
    const Bytes rest = window_.bytes.subspan(at_);
    const size_t size = entry_size(layout_, rest);
    // The last entry's padding may be missing.
    const bool is_there = size <= rest.size() || !window_.reaches_end ||
                          (layout_.format == LogFormat::ibmi_buffer &&
                           size - rest.size() < kDataHead && load_big<u32>(rest.data()) != 0);
    if (size != 0 && is_there) [[likely]] {
      Walked found{rest.first(std::min(size, rest.size())),
                   {},
                   static_cast<u32>(at_),
                   static_cast<u32>(size),
                   size <= rest.size() || window_.reaches_end ? Kind::whole : Kind::cut};
      at_ += size;
      return place(found) ? found
                          : Walked{{},
                                   layout_.last.value_or(Rba{}),
                                   found.offset,
                                   static_cast<u32>(std::min(size, window_.size - start)),
                                   Kind::flaw};
    }
    if (pass_header()) {
      continue;
    }
    do {
      ++at_;
    } while (
        at_ < window_.size && entry_size(layout_, window_.bytes.subspan(at_)) == 0 &&
        (layout_.format != LogFormat::ibmi_buffer || header_size(window_.bytes.subspan(at_)) == 0));
    if (rest[0] != 0 || !uniform(rest.first(at_ - start))) {
      return Walked{{},
                    layout_.last.value_or(Rba{}) + 1,
                    static_cast<u32>(start),
                    static_cast<u32>(at_ - start),
                    Kind::flaw};
    }
  }
  return std::nullopt;
}

std::optional<u16> Walker::earlier_number(const std::string& name) const {
  const u16 last = layout_.last.value_or(Rba{}).high;
  const u16 own = receiver_number(name, {});
  return numbers_.contains(name)                                    ? numbers_.at(name)
         : own < last && stem_of(name) == stem_of(layout_.receiver) ? own
         : name == layout_.earlier_receiver ? std::optional(static_cast<u16>(last - 1))
                                            : std::nullopt;
}

bool Walker::place(Walked& found) {
  const Form& form = form_of(layout_.format);
  const u64 sequence = read_number(form, found.bytes.data(), form.sequence);
  const size_t named_at = layout_.format == LogFormat::ibmi_outfile
                              ? kOutfileReceiver
                              : load_big<u32>(&found.bytes[kToReceiver]);
  std::string name = named_at != 0 && named_at + kNameSize <= found.bytes.size()
                         ? read_name(found.bytes.subspan(named_at, kNameSize))
                         : "";
  // An outfile has *OMITTED where the journal does not record the name.
  const bool is_named = !name.empty() && name[0] != '*';
  const bool renamed = is_named && name != layout_.receiver;
  const Time time = read_time(form, found.bytes.data()).value_or(layout_.time);
  const Rba last = layout_.last.value_or(Rba{});
  const auto mark = [](Rba position, Time when) {
    return Repeats::Mark(position, static_cast<u64>(when.time_since_epoch().count()));
  };
  const auto [wanted_receiver, wanted_sequence] = std::exchange(expected_, {});
  if (is_named) {
    layout_.behind = renamed ? earlier_number(name) : std::nullopt;
  }
  found.position = {layout_.behind.value_or(last.high), sequence};
  const bool goes_back = layout_.last && (layout_.behind || (!renamed && sequence <= last.low));
  // The local clock may have gone back too, where a sequence starts again with no name to show it.
  const bool restarts = !is_named && sequence == 1 && order_.has_position(found.position) &&
                        !order_.has(mark(found.position, time));
  found.repeats = goes_back && time <= layout_.time && !restarts;
  if (found.repeats) {
    return order_.admits_old(mark(found.position, time), mark(last, layout_.time),
                             window_.reaches_end && at_ >= window_.bytes.size(), layout_.unproved);
  }
  const bool skips = wanted_sequence != 0 &&
                     (renamed ? name != wanted_receiver || sequence > wanted_sequence
                              : sequence > wanted_sequence && wanted_receiver == layout_.receiver);
  if (renamed || goes_back || !layout_.last) {
    layout_.earlier_receiver = std::exchange(layout_.receiver, renamed ? std::move(name) : "");
    found.position.high =
        receiver_number(layout_.receiver, layout_.last ? std::optional(last.high) : std::nullopt);
    numbers_[layout_.receiver] = found.position.high;
  }
  layout_.behind.reset();
  layout_.last = found.position;
  layout_.time = time;
  return order_.admits_new(mark(found.position, time), layout_.unproved) && !skips;
}

Layout Walker::following() const {
  Layout next = layout_;
  next.skip = at_ - window_.size;
  return next;
}

}  // namespace arclog::ibmi
