#include "codec/reader/link_volumes.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "codec/framing/luw/names.h"

namespace arclog::reader {
namespace {

using Volumes = std::vector<Volume>;

Lrsn clock_of(const Volume& volume) { return volume.clocks.value_or(Range<Lrsn>{}).first; }

/// Db2 renames an old file for later use, and that may be archived before it is written to.
void drop_unwritten(Volumes& volumes) {
  constexpr u32 kWrap = 5'000'000;
  std::map<Chain, std::map<u32, Rba>> starts;
  for (const Volume& volume : volumes) {
    const luw::StoredName name(volume.name);
    if (name.version != 1) {
      return;
    }
    if (const std::optional<u32> number = name.number()) {
      starts[chain_of(volume)][*number] = volume.rbas.first;
    }
  }
  std::set<std::pair<Chain, u32>> stale;
  for (const auto& [chain, files] : starts) {
    std::pair<u32, Rba> furthest;
    for (const auto& [number, start] : files) {
      start < furthest.second&& number - furthest.first < kWrap ? void(stale.emplace(chain, number))
                                                                : void(furthest = {number, start});
    }
  }
  std::erase_if(volumes, [&](const Volume& it) {
    return stale.contains({chain_of(it), luw::StoredName(it.name).number().value_or(~0U)});
  });
}

/// A receiver that no entry names is the one before it, unless the sequence starts again.
void name_receivers(Volumes& volumes) {
  std::ranges::stable_sort(
      volumes, {}, [](const Volume& it) { return std::pair(clock_of(it), it.rbas.first.low); });
  std::string name;
  const Volume* before = nullptr;
  for (Volume& volume : volumes) {
    bool restarts = before != nullptr && volume.rbas.first.low <= before->rbas.last.low &&
                    clock_of(volume) > before->clocks.value_or(Range<Lrsn>{}).last;
    for (Receiver& receiver : volume.sequence.receivers) {
      name += restarts ? "+" : "";
      name = receiver.name = !receiver.name.empty() ? receiver.name : name;
      restarts = true;
    }
    before = &volume;
  }
}

/// In the order of their first entries.
std::vector<Receiver> chain_of_receivers(const Volumes& volumes) {
  std::vector<std::pair<Receiver, Time>> found;
  std::set<std::string> seen;
  for (const Volume& volume : volumes) {
    for (const Receiver& receiver : volume.sequence.receivers) {
      if (!seen.insert(receiver.name).second) {
        continue;
      }
      found.push_back(
          {{receiver_number(receiver.name, {}), receiver.name}, clock_of(volume).time()});
      // The clock is local, and goes back by an hour each autumn.
      for (size_t at = found.size() - 1; at != 0 && &receiver == volume.sequence.receivers.data();
           --at) {
        const auto& [earlier, then] = found[at - 1];
        const auto& [later, now] = found[at];
        constexpr int kNear = 100;
        if (stem_of(earlier.name) != stem_of(later.name) || later.number >= earlier.number ||
            earlier.number - later.number > kNear || now - then >= std::chrono::hours(1)) {
          break;
        }
        std::swap(found[at - 1], found[at]);
      }
    }
  }
  std::vector<Receiver> chain;
  std::ranges::transform(found, std::back_inserter(chain), [](const auto& it) { return it.first; });
  return chain;
}

void number_receivers(LogPlan& plan, const std::optional<Receiver>& anchor) {
  name_receivers(plan.volumes);
  std::vector<Receiver>& chain = plan.receivers = chain_of_receivers(plan.volumes);
  for (size_t at = 0; at < chain.size(); ++at) {
    const bool is_anchor = anchor && anchor->name == chain[at].name;
    chain[at].number =
        is_anchor ? anchor->number
                  : receiver_number(chain[at].name,
                                    at != 0 ? std::optional(chain[at - 1].number) : std::nullopt);
    for (size_t back = at; is_anchor && back != 0 && chain[back - 1].number >= chain[back].number &&
                           chain[back].number != 0;
         --back) {
      chain[back - 1].number = static_cast<u16>(chain[back].number - 1);
    }
  }
  std::map<std::string, u16> numbers;
  for (const Receiver& receiver : chain) {
    numbers[receiver.name] = receiver.number;
  }
  for (Volume& volume : plan.volumes) {
    for (const Receiver& receiver : volume.sequence.receivers) {
      volume.numbers[receiver.number] = numbers[receiver.name];
    }
    volume.rbas = {volume.in_log(volume.rbas.first), volume.in_log(volume.rbas.last)};
    require(volume.rbas.first <= volume.rbas.last,
            "the files disagree about the order of their receivers");
    for (Part& part : volume.parts) {
      part.first = volume.in_log(part.first);
    }
  }
}

/// Positions that no record has are usual, so a gap needs other evidence.
bool leaves_gap(const Volume& before, const Volume& after) {
  const Sequence& known = before.sequence;
  const Rba first = after.rbas.first;
  if (before.stream.format == LogFormat::luw_extent) {
    const std::optional<u32> from = luw::StoredName(before.name).number();
    return first > known.next || (from && luw::StoredName(after.name).number() > *from + 1);
  }
  const bool unbroken = known.unbroken && after.sequence.unbroken;
  if (known.receivers.empty() || after.sequence.receivers.empty()) {
    return unbroken;
  }
  const std::string& from = known.receivers.back().name;
  const std::string& to = after.sequence.receivers.front().name;
  if (known.next && (known.next_receiver == to || to.empty() || to.ends_with('+'))) {
    return first.low > known.next->low;
  }
  if (from == to) {
    return unbroken && !known.next;
  }
  const bool skips =
      stem_of(from) == stem_of(to) && receiver_number(to, {}) > receiver_number(from, {}) + 1;
  return known.next || skips ||
         (unbroken && first.low != 1 && first.low != before.rbas.last.low + 1);
}

}  // namespace

Chain chain_of(const Volume& volume) {
  return {luw::chain_number(volume.path.parent_path().filename().string())
              .value_or(luw::StoredName(volume.name).chain),
          volume.stream.member.value_or(0)};
}

void follow_chain(Volumes& volumes, std::optional<u32> wanted) {
  // Within a chain, a file that came again replaces the earlier one, and those that went on from
  // it.
  std::map<std::tuple<Chain, Path, std::string>, std::pair<u32, const Volume*>> latest;
  const auto key_of = [](const Volume& it) {
    return std::tuple(chain_of(it), it.path.parent_path(), luw::StoredName(it.name).plain);
  };
  std::map<Chain, Rba> starts;
  for (const Volume& volume : volumes) {
    auto& known = latest[key_of(volume)];
    known = std::max(known, {luw::StoredName(volume.name).version, &volume});
    Rba& start = starts.try_emplace(chain_of(volume), volume.rbas.first).first->second;
    start = std::min(start, volume.rbas.first);
  }
  std::set<Path> replaced;
  std::map<Chain, Lrsn> resent;
  for (const auto& [key, known] : latest) {
    const Lrsn clock = known.second->clocks.value_or(Range<Lrsn>{}).last;
    Lrsn& floor = resent[std::get<0>(key)];
    if (known.first != 1) {
      floor = std::max(floor, clock);
    } else if (clock != Lrsn{} && clock < floor) {
      replaced.insert(known.second->path);
    }
  }
  for (const Volume& volume : volumes) {
    if (latest[key_of(volume)].first != luw::StoredName(volume.name).version) {
      replaced.insert(volume.path);
    }
  }
  const bool is_numbered = starts.rbegin()->first.first != 0;
  u32 place = 0;
  std::erase_if(starts, [&](const auto& it) {
    return wanted && (is_numbered ? it.first.first : place++) > wanted;
  });
  std::map<Chain, Rba> ends;
  Rba end{0xFFFF, 0};
  for (const auto& [chain, start] : starts | std::views::reverse) {
    ends[chain] = std::exchange(end, std::min(end, start));
  }
  std::erase_if(volumes, [&](const Volume& it) {
    return it.rbas.first >= ends[chain_of(it)] || replaced.contains(it.path);
  });
  for (Volume& volume : volumes) {
    volume.rbas.last = std::min(volume.rbas.last, ends[chain_of(volume)] - 1);
  }
}

void link_volumes(LogPlan& plan, std::optional<u32> chain, const std::optional<Receiver>& anchor) {
  const LogFormat format = plan.volumes.at(0).stream.format;
  if (format == LogFormat::luw_extent) {
    follow_chain(plan.volumes, chain);
    drop_unwritten(plan.volumes);
  } else if (family_of(format) == Family::ibmi) {
    number_receivers(plan, anchor);
  }
  std::ranges::stable_sort(plan.volumes, {}, [](const Volume& it) { return it.rbas.first; });
  Volume* furthest = nullptr;
  for (Volume& volume : plan.volumes) {
    if (furthest != nullptr && furthest->rbas.last + 1 < volume.rbas.first &&
        !leaves_gap(*furthest, volume)) {
      furthest->rbas.last = volume.rbas.first - 1;
    }
    furthest = furthest == nullptr || volume.rbas.last > furthest->rbas.last ? &volume : furthest;
  }
}

}  // namespace arclog::reader
