#include "codec/framing/ibmi/ibmi_framing.h"

#include <algorithm>
#include <map>

#include "codec/framing/ibmi/walker.h"

namespace arclog::ibmi {
namespace {

using Kind = Scanned::Kind;

constexpr size_t kSequenceNumbers = 1;
constexpr size_t kSystemNumbers = 2;
/// The clock of RJNE0200 is modelled without its last two bytes, which seldom vary.
constexpr size_t kClockSize = 6;
constexpr size_t kTextClockSize = 26;
constexpr size_t kUsualNullsWidth = 50;

/// The width at which most records have a length of their data that can be true. Only entries for
/// rows are sure to have data. Without evidence it stays as it is.
u32 learn_nulls_width(Bytes bytes, size_t record_size, size_t known) {
  constexpr size_t kWidest = 8000;
  constexpr size_t kSample = 200;
  constexpr u8 kRowCode = 0xD9;
  std::vector<Bytes> sample;
  for (size_t at = 0; at + record_size <= bytes.size() && sample.size() < kSample;
       at += record_size) {
    if (bytes[at + kOutfile.code] == kRowCode || at < kSample / 4 * record_size) {
      sample.push_back(bytes.subspan(at, record_size));
    }
  }
  const size_t room = record_size - kOutfile.fixed - 4;
  std::pair<i64, size_t> best{0, std::min(known, room)};
  for (size_t width = 0; width <= std::min(room, kWidest); ++width) {
    i64 credit = 0;
    for (auto it = sample.begin(); it != sample.end() && credit >= 0; ++it) {
      const size_t length = load_big<u16>(&(*it)[kOutfile.fixed + 2 + width]);
      const bool fits = length <= room - width && length <= read_digits(it->first(5));
      credit += !fits ? -1 : length != 0 ? 2 : 0;
    }
    best = credit > best.first || (credit == best.first && width == known)
               ? std::pair(credit, width)
               : best;
  }
  return static_cast<u32>(best.second);
}

/// Whether an outfile's record starts the bytes, even one that is cut short.
bool starts_record(const Layout& layout, Bytes bytes) {
  constexpr size_t kThroughTime = 54;
  if (bytes.size() >= kOutfile.fixed || bytes.size() < kThroughTime) {
    return entry_size(layout, bytes) != 0;
  }
  Buffer padded(bytes.begin(), bytes.end());
  padded.resize(kOutfile.fixed);
  return entry_size(layout, padded) != 0;
}

class JournalFraming final : public EntryFraming {
 public:
  JournalFraming(Layout layout, const Window& window)
      : layout_(std::move(layout)), form_(form_of(layout_.format)) {
    Walker walker(layout_, window);
    while (walker.next()) {
    }
    next_ = walker.following();
  }

  void save(Writer& out) const override {
    out.byte(static_cast<u8>(layout_.format));
    for (const u64 number : {u64{layout_.record_size}, u64{layout_.nulls_width}, layout_.skip,
                             u64{layout_.last.has_value()}, u64{layout_.last.value_or(Rba{}).high},
                             layout_.last.value_or(Rba{}).low,
                             static_cast<u64>(layout_.time.time_since_epoch().count())}) {
      out.varint(number);
    }
    out.text(layout_.receiver);
    out.text(layout_.earlier_receiver);
    out.varint(layout_.behind ? *layout_.behind + 1U : 0);
    out.flag(layout_.unproved);
    out.varint(layout_.stated_sequence);
    out.text(layout_.stated_receiver);
  }

  [[nodiscard]] std::unique_ptr<Framing> follow(const Window& window) const override {
    Layout next = next_;
    if (is_outfile() && next.skip < window.bytes.size()) {
      next.nulls_width =
          learn_nulls_width(window.bytes.subspan(next.skip), next.record_size, next.nulls_width);
    }
    return std::make_unique<JournalFraming>(std::move(next), window);
  }

  [[nodiscard]] std::vector<Walked> walk(const Window& window, Arena& /*arena*/) const override {
    std::vector<Walked> all;
    for (Walker walker(layout_, window); const std::optional<Walked> found = walker.next();) {
      all.push_back(*found);
    }
    return all;
  }

  [[nodiscard]] Parsed parse(const Window& window, const ParseOptions& /*options*/,
                             Arena& arena) const override {
    RowOfRecords row(window.block(), {layout_.format}, arena);
    row.builder().split().forms[1] = mask();
    Survey& survey = row.builder().survey();
    std::vector<Receiver> receivers;
    Walker walker(layout_, window);
    LogRecord record;
    Last last;
    while (const std::optional<Walked> found = walker.next()) {
      record.bytes = found->bytes;
      record.position = found->position;
      if (found->kind == Kind::flaw || !describe(record)) {
        row.builder().flaw(found->offset, found->size);
        continue;
      }
      if (!found->repeats) {
        row.count(record, found->offset, found->position);
        if (receivers.empty() || receivers.back().number != found->position.high) {
          receivers.push_back({found->position.high, walker.receiver()});
        }
      }
      const Shape shape{.object = record.object.value_or(0),
                        .type = kind_of(record),
                        .length = found->size,
                        .form = 1,
                        .closes = record.ends_unit};
      const size_t shapes = row.builder().split().shapes.size();
      if (row.fits(*found, shape, record)) {
        add(row, *found, record, shape, last);
      }
      if (shapes != row.builder().split().shapes.size() && shape.object != 0) {
        const std::string name = Entry(record).table();
        survey.names.push_back({shape.object, {name.begin(), name.end()}});
      }
    }
    Sequence& sequence = survey.sequence.emplace(survey.sequence.value_or(Sequence{}));
    sequence.receivers = std::move(receivers);
    if (const auto& stated = walker.continuation; stated && *stated) {
      sequence.next = Rba{0, (*stated)->second};
      sequence.next_receiver = (*stated)->first;
    }
    survey.keeps_next = !walker.continuation;
    return row.finish(last.time);
  }

  void place(Records& records, size_t size) const override {
    NumberQueue steps(records.numbers[kSequenceNumbers]);
    u64 sequence = 0;
    u32 done = 0;
    RowOfRecords::place(records, size, form_.fixed, [&](u32 record, u64 number) {
      for (; done <= record; ++done) {
        sequence += (records.flags[done] & kLoose) == 0 ? unzigzag(steps.next()) : 0;
      }
      return sequence - unzigzag(number);
    });
  }

  void finish(const Records& records, MutableBytes block, Arena& /*arena*/) const override {
    NumberQueue steps(records.numbers[kSequenceNumbers]);
    NumberQueue system_steps(records.numbers[kSystemNumbers]);
    Last last;
    size_t end = 0;
    for (u32 record = 0; record < records.count; ++record) {
      u8* entry = block.data() + std::exchange(end, end + records.lengths[record]);
      if ((records.flags[record] & kLoose) != 0) {
        continue;
      }
      write_number(form_, entry, form_.sequence, last.sequence += unzigzag(steps.next()));
      write_number(form_, entry, form_.system_sequence,
                   last.system_sequence += unzigzag(system_steps.next()));
      write_number(form_, entry, form_.cycle, records.unit_ids[records.units[record]]);
      if (is_outfile()) {
        write_time(entry,
                   Time(std::chrono::microseconds(records.times[record] & ((u64{1} << 58) - 1))));
      } else {
        store_big<u64>(entry + form_.time, records.times[record] << 16 |
                                               load_big<u16>(entry + form_.time + kClockSize));
      }
    }
    std::ranges::fill(block.subspan(end), 0);
  }

  bool describe(LogRecord& record) const override {
    record.format = layout_.format;
    if (record.bytes.size() >= form_.fixed) {
      ibmi::describe(record, layout_.nulls_width);
    }
    return record.bytes.size() >= form_.fixed;
  }

  [[nodiscard]] Findings explain() const override {
    return is_outfile() ? Findings{{"record length", std::to_string(layout_.record_size)},
                                   {"width of JONVI", std::to_string(layout_.nulls_width)}}
                        : Findings{};
  }

 private:
  struct Last {
    u64 sequence = 0;
    u64 system_sequence = 0;
    u64 time = 0;
  };

  [[nodiscard]] bool is_outfile() const { return layout_.format == LogFormat::ibmi_outfile; }

  [[nodiscard]] Buffer mask() const {
    Buffer all(std::max(form_.system_sequence, form_.cycle) + size_t{form_.number_size}, 0xFF);
    for (const size_t at : {form_.sequence, form_.system_sequence, form_.cycle}) {
      std::fill_n(&all[at], form_.number_size, 0);
    }
    std::fill_n(&all[form_.time], is_outfile() ? kTextClockSize : kClockSize, 0);
    return all;
  }

  void add(RowOfRecords& row, const Walked& found, const LogRecord& record, const Shape& shape,
           Last& last) const {
    row.add_loose(found.offset, last.time);
    auto& numbers = row.builder().records().numbers;
    const u8* entry = found.bytes.data();
    const Last own{
        found.position.low, read_number(form_, entry, form_.system_sequence),
        is_outfile()
            ? static_cast<u64>(record.lrsn.value_or(Lrsn{}).time().time_since_epoch().count())
            : load_big<u64>(entry + form_.time) >> 16};
    numbers[kSequenceNumbers].push_back(zigzag(own.sequence - last.sequence));
    numbers[kSystemNumbers].push_back(zigzag(own.system_sequence - last.system_sequence));
    const u32 unit = row.builder().unit_number(record.unit.low, found.offset, [&] {
      numbers[RowOfRecords::kIdNumbers].push_back(
          record.unit.low != 0 ? zigzag(own.sequence - record.unit.low) + 1 : 0);
    });
    row.builder().add(entry, found.offset, found.offset + found.size, shape, unit, own.time, 0);
    last = own;
  }

  Layout layout_;
  const Form& form_;
  Layout next_;
};

}  // namespace

std::unique_ptr<Framing> learn_framing(const Window& window) {
  constexpr size_t kLongestRecord = 40 * kKiB;
  const Bytes bytes = window.bytes;
  Bytes rest = bytes;
  for (size_t size = 0; (size = header_size(rest)) != 0;) {
    rest = rest.subspan(size);
  }
  if (entry_size({}, rest) != 0) {
    return std::make_unique<JournalFraming>(Layout{}, window);
  }
  Layout layout{LogFormat::ibmi_outfile, kOutfile.fixed + 4U};
  if (bytes.size() < layout.record_size || entry_size(layout, bytes) == 0) {
    return nullptr;
  }
  while (layout.record_size < std::min(bytes.size(), kLongestRecord) &&
         !starts_record(layout, bytes.subspan(layout.record_size))) {
    ++layout.record_size;
  }
  layout.nulls_width = learn_nulls_width(bytes, layout.record_size, kUsualNullsWidth);
  return layout.record_size < kLongestRecord ? std::make_unique<JournalFraming>(layout, window)
                                             : nullptr;
}

std::unique_ptr<Framing> load_framing(LogFormat format, Cursor& in) {
  Layout layout{format, in.bounded(kMiB), in.bounded(kMiB), in.bounded(64 * kMiB)};
  const bool has_last = in.flag();
  const Rba last{in.bounded<u16>(), in.varint()};
  layout.last = has_last ? std::optional(last) : std::nullopt;
  layout.time = Time(std::chrono::microseconds(static_cast<i64>(in.varint())));
  layout.receiver = in.text();
  layout.earlier_receiver = in.text();
  if (const u32 behind = in.bounded(0x10000U); behind != 0) {
    layout.behind = static_cast<u16>(behind - 1);
  }
  layout.unproved = in.flag();
  layout.stated_sequence = in.varint();
  layout.stated_receiver = in.text();
  require(format != LogFormat::ibmi_outfile || layout.record_size >= kOutfile.fixed + 4U,
          "an outfile's layout has an impossible record length");
  return std::make_unique<JournalFraming>(std::move(layout), Window{});
}

}  // namespace arclog::ibmi
