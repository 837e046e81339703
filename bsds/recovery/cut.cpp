#include "bsds/recovery/cut.h"

namespace arclog::bsds {
namespace {

OpenUnit::State state_after(Role role, OpenUnit::State before) {
  switch (role) {
    case Role::prepare:
      return OpenUnit::State::in_doubt;
    case Role::commit:
      return OpenUnit::State::in_commit;
    case Role::rollback:
      return OpenUnit::State::in_abort;
    default:
      return before;
  }
}

}  // namespace

Cut find_cut(std::span<const Link> links, std::optional<Lrsn> limit, const LogIndex& index,
             const Scanner& scan) {
  std::map<u64, OpenUnit> open;
  const Link& last = links.back();
  const auto unit_of = [&](u64 id) -> OpenUnit& {
    return open.try_emplace(id, OpenUnit{{last.rbas.first.high, id}}).first->second;
  };
  for (const Link& link : links) {
    if (index.restarted_at(link.rbas.first)) {
      open.clear();
    }
    for (const container::EdgeUnit& unit : link.held->file->units) {
      if (&link != &last && unit.ends) {
        open.erase(unit.id);
      } else if (&link != &last) {
        unit_of(unit.id).state = OpenUnit::State::unknown;
      }
    }
  }
  Cut cut{last.rbas.last + 1};
  const auto keep = [&](const LogRecord& record) {
    if (record.ends_unit) {
      open.erase(record.unit.low);
    } else if (record.unit != Rba{}) {
      OpenUnit& unit = unit_of(record.unit.low);
      unit.state = state_after(record.role, unit.state);
      if (record.role == Role::begin && record.lrsn) {
        unit.began = index.bsds().time_of(*record.lrsn);
      }
    }
  };
  // Each record waits for the next, since the last one may lack its end.
  std::optional<LogRecord> waiting;
  scan(*last.held->file, [&](const LogRecord& record) {
    if (waiting) {
      keep(*waiting);
    }
    cut.end = limit && record.lrsn > limit ? std::min(cut.end, record.position) : cut.end;
    waiting = record.position < cut.end ? std::optional(record) : std::nullopt;
  });
  if (waiting && last.held->file->seams.missing && !limit) {
    cut.end = waiting->position;
  } else if (waiting) {
    keep(*waiting);
  }
  for (const auto& [id, unit] : open) {
    cut.units.push_back(unit);
  }
  return cut;
}

}  // namespace arclog::bsds
