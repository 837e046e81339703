#include "codec/rows/open_unit.h"

#include <algorithm>

namespace arclog::rows {
namespace {

using Head = std::array<u8, sizeof(Pending)>;

Pending pending_of(Bytes entry) {
  Head head{};
  std::ranges::copy(entry.first(head.size()), head.begin());
  return std::bit_cast<Pending>(head);
}

Bytes before_of(Bytes entry) {
  return entry.subspan(sizeof(Pending), pending_of(entry).before_size);
}

}  // namespace

void OpenUnit::push(Pending pending, Bytes before, Bytes after) {
  pending.before_size = static_cast<u32>(before.size());
  changes_.push({std::bit_cast<Head>(pending), before, after});
  ++count_;
}

void OpenUnit::push_fault(Pending pending, const std::string& cause) {
  pending.kind = Pending::Kind::fault;
  push(pending, {}, bytes_of(cause));
}

void OpenUnit::pop() {
  do {
    changes_.pop();
    --count_;
  } while (count_ != 0 && cancelled_.erase(count_ - 1) != 0);
}

void OpenUnit::pop_while(const std::function<bool(const Pending&)>& undone) {
  while (!empty() && undone(pending_of(changes_.back()))) {
    pop();
  }
}

void OpenUnit::cancel(const std::function<bool(const Pending&, Bytes before)>& matches) {
  if (!empty() && matches(pending_of(changes_.back()), before_of(changes_.back()))) [[likely]] {
    return pop();
  }
  u64 place = count_;
  bool found = false;
  changes_.for_each(true, [&](Bytes entry) {
    --place;
    found =
        found || (matches(pending_of(entry), before_of(entry)) && cancelled_.insert(place).second);
  });
}

void OpenUnit::for_each(const Visitor& visit) const {
  u64 place = 0;
  changes_.for_each(false, [&](Bytes entry) {
    if (const Pending pending = pending_of(entry);
        !cancelled_.contains(place++) && pending.kind != Pending::Kind::nothing) {
      visit(pending, entry.subspan(sizeof pending, pending.before_size),
            entry.subspan(sizeof pending + pending.before_size));
    }
  });
}

void OpenUnit::note(const Hazard& hazard) {
  if (std::ranges::none_of(hazards, [&](const Hazard& it) {
        return it.object == hazard.object && it.what == hazard.what &&
               it.unread_at >= hazard.unread_at;
      })) {
    std::erase_if(hazards, [&](const Hazard& it) {
      return it.object == hazard.object && it.what == hazard.what;
    });
    hazards.push_back(hazard);
  }
}

}  // namespace arclog::rows
