#include "codec/framing/db2z/learn.h"

namespace arclog::db2z {
namespace {

constexpr size_t kVoters = 64;
constexpr u8 kRbaHighBytes = 2;
constexpr u32 kMaxMember = 32;

/// A record and the offset of another record that one of its fields should name.
struct Reference {
  const u8* record;
  u32 offset;
};

struct Located {
  u8 at;
  Rba base;
};

/// The place in `slot` at which the references agree on the RBA of the block's first byte.
std::optional<Located> locate_rba(std::span<const Reference> references, Slot slot,
                                  const Layout& layout) {
  const u8 size = layout.form().value_size;
  const u8 high_bytes = layout.extended ? kRbaHighBytes : 0;
  for (auto at = static_cast<u8>(slot.at + high_bytes); at + size <= slot.end(); ++at) {
    Votes<std::optional<Rba>> bases;
    for (const Reference& reference : references.first(std::min(references.size(), kVoters))) {
      const u64 value = layout.value(reference.record + at);
      const u16 high = layout.extended ? load_big<u16>(reference.record + at - kRbaHighBytes) : 0;
      // A record at the start of an interval would fit any field that ends in zeros.
      const bool fits =
          value >= reference.offset && value % kInterval == reference.offset % kInterval;
      if (reference.offset % kInterval != 0) {
        bases.add(fits ? std::optional(Rba{high, value - reference.offset}) : std::nullopt);
      }
    }
    if (const auto base = bases.majority().value_or(std::nullopt)) {
      return Located{at, *base};
    }
  }
  return std::nullopt;
}

/// The first place from `first` to `last` at which most records satisfy `holds`.
std::optional<u8> locate(std::span<const u8* const> records, int first, int last, auto holds) {
  for (int at = first; at <= last; ++at) {
    if (2 * std::ranges::count_if(records, [&](const u8* record) { return holds(record, at); }) >
        std::ssize(records)) {
      return static_cast<u8>(at);
    }
  }
  return std::nullopt;
}

/// An extended LRSN is an epoch byte and a store clock. Epoch 0 ends in 2042.
std::optional<u8> locate_clock(std::span<const u8* const> records) {
  const Slot slot = kExtended.time;
  // The search stops at the first byte that no member number could be, so a later one cannot
  // mislead.
  const auto large = locate(records, slot.at, slot.end() - 1,
                            [](const u8* record, int at) { return record[at] > kMaxMember; });
  const auto this_epoch = locate(records, slot.at, slot.end() - 8, [&](const u8* record, int at) {
    return at == large && record[at] >= kYear1989 && (at == slot.at || record[at - 1] == 0);
  });
  return this_epoch ? this_epoch
                    : locate(records, slot.at + 1, slot.end() - 8, [&](const u8* record, int at) {
                        return at <= large && record[at - 1] == 1 && record[at] < kYear1989;
                      });
}

/// Recalled, not documented: the member's number shares the time's slot.
std::optional<u32> learn_member(std::span<const u8* const> records, const Layout& layout) {
  const Slot slot = layout.form().time;
  const int before = layout.extended ? 1 : 0;
  const int after = layout.form().value_size + before;
  Votes<std::optional<u32>> members;
  for (const u8* record : records) {
    u32 member = 0;
    size_t used = 0;
    for (int at = slot.at; at < slot.end(); ++at) {
      if ((at < layout.time_at - before || at >= layout.time_at + after) && record[at] != 0) {
        member = record[at];
        ++used;
      }
    }
    members.add(used <= 1 && member <= kMaxMember ? std::optional(member) : std::nullopt);
  }
  return members.majority().value_or(std::nullopt);
}

}  // namespace

void learn_fields(std::span<const FoundRecord> records, Knowledge& known) {
  Layout& layout = known.layout;
  const Form& form = layout.form();
  std::vector<const u8*> all;
  std::vector<const u8*> linked;
  std::vector<Reference> begins;
  std::vector<Reference> links;
  std::map<std::array<u8, kExtended.urid.size>, u32> latest;
  for (const FoundRecord& record : records) {
    std::array<u8, kExtended.urid.size> urid{};
    std::copy_n(record.data + form.urid.at, form.urid.size, urid.begin());
    if (all.size() < kVoters) {
      all.push_back(record.data);
    }
    if (load_big<u32>(record.data + form.type_at) == kBeginUnit) {
      begins.push_back({record.data, record.offset});
    }
    if (links.size() < kVoters && !uniform(urid)) {
      if (const auto [entry, fresh] = latest.try_emplace(urid, record.offset); !fresh) {
        links.push_back({record.data, std::exchange(entry->second, record.offset)});
        linked.push_back(record.data);
      }
    }
  }

  const std::optional<Located> link = locate_rba(links, form.link, layout);
  const std::optional<Located> urid = locate_rba(begins, form.urid, layout);
  // The two slots are alike, so one stands in for the other.
  const int lead = link   ? link->at - form.link.at
                   : urid ? urid->at - form.urid.at
                          : form.urid.size - form.value_size;
  layout.link_at = static_cast<u8>(form.link.at + lead);
  layout.urid_at = urid ? urid->at : static_cast<u8>(form.urid.at + lead);
  if (link || urid) {
    known.base = link ? link->base : urid->base;
  }

  const int last_undo_next = form.undo_next.end() - form.value_size;
  layout.undo_next_at =
      locate(linked, form.undo_next.at, last_undo_next, [&](const u8* record, int at) {
        return layout.value(record + at) == layout.value(record + layout.link_at);
      }).value_or(last_undo_next);

  const std::optional<u8> clock = layout.extended ? locate_clock(all) : form.time.at;
  layout.clock_proved = clock.has_value();
  layout.time_at = clock.value_or(form.time.at + 1);
  known.member = clock ? learn_member(all, layout) : std::nullopt;
  known.doubt |= (link ? 0U : kNoLinks) | (clock ? 0U : kNoClock);
}

}  // namespace arclog::db2z
