#include "tools/recovery/standards.h"

#include <fmt/format.h>

#include "bsds/text.h"
#include "codec/base/settings.h"
#include "codec/framing/ibmi/entry.h"
#include "codec/framing/type_names.h"
#include "codec/rows/unit_key.h"
#include "tools/print/sysin.h"

namespace arclog::recovery {
namespace {

using reader::Status;

constexpr double kLargest = 1e15;
constexpr std::string_view kUnknownPlan = "(unknown)";

bool read_limit(const Setting& setting, Limits& limits) {
  for (const auto& [key, limit] : {std::pair{"seconds_between_commits", &limits.seconds},
                                   {"rows_per_unit", &limits.rows},
                                   {"rollback_percent", &limits.rollback_percent}}) {
    if (setting.keys.back() == key) {
      *limit = setting.number(limit == &limits.rollback_percent ? 100 : kLargest);
      return true;
    }
  }
  return false;
}

void read_copy(const Setting& setting, const std::function<CopyPoint(const std::string&)>& point_of,
               Thresholds& thresholds) {
  const std::string path = setting.path().substr(setting.keys[0].size() + 1);
  const bsds::Words ids = bsds::split_at(path, '.');
  const std::optional<u64> dbid = print::parse_hex(ids.front(), 4);
  const std::optional<u64> psid = print::parse_hex(ids.back(), 4);
  if (path != "all" && (ids.size() != 2 || !dbid || !psid)) {
    setting.fail("must be 'all', or a DBID and a PSID in hexadecimal, as in \"010B.0002\"");
  }
  const std::string& text = setting.text();
  try {
    if (path == "all") {
      thresholds.copy = point_of(text);
    } else {
      thresholds.copies[dbid.value_or(0) << 16 | psid.value_or(0)] = point_of(text);
    }
  } catch (const Error& error) {
    setting.fail(std::string("is wrong: ") + error.what());
  }
}

class Survey {
 public:
  Survey(const rows::Bodies& bodies, const Thresholds& thresholds)
      : bodies_(bodies), thresholds_(thresholds) {}

  void add(const LogRecord& record, const reader::Log& log) {
    if (states_positions(record.format)) [[unlikely]] {
      return add_entry(record, log);
    }
    const bool is_row = rows::is_data_change(record);
    if (is_row) {
      add_row(record);
    } else if (record.role != Role::begin && !record.ends_unit) {
      return record.unit == Rba{} ? add_outside_unit(record, log) : void();
    }
    Unit& unit = unit_of({&log, record.unit}, record);
    unit.last = record.lrsn.value_or(Lrsn{});
    unit.rows += is_row && record.role == Role::change ? 1 : 0;
    if (record.role == Role::begin) {
      unit.plan = &plan_of(record);
    } else if (record.ends_unit) {
      end(unit, record.role == Role::rollback);
    }
  }

  /// At a gap, or at the end.
  void end_all() {
    for (Unit& unit : slots_) {
      if (unit.key.log != nullptr) {
        end(unit, false);
      }
    }
    while (!others_.empty()) {
      end(others_.begin()->second, false);
    }
  }

  StandardsReport report;

 private:
  struct Unit {
    rows::UnitKey key;
    PlanUse* plan = nullptr;
    u32 member = 0;
    Lrsn first;
    Lrsn last;
    u64 rows = 0;
  };
  static constexpr unsigned kSlotBits = 10;

  /// Most units have a slot of their own, which spares the map's allocations.
  Unit& unit_of(const rows::UnitKey& key, const LogRecord& record) {
    Unit& slot = slots_[hash_bits(key.unit.low, kSlotBits)];
    if (slot.key == key) [[likely]] {
      return slot;
    }
    if (const auto found = others_.empty() ? others_.end() : others_.find(key);
        found != others_.end()) {
      return found->second;
    }
    const Lrsn now = record.lrsn.value_or(Lrsn{});
    return (slot.key.log == nullptr ? slot : others_[key]) = {key, nullptr, record.member, now,
                                                              now};
  }

  /// A journal names programs, and Db2 LUW only authorization ids, at the end of a unit.
  void add_entry(const LogRecord& record, const reader::Log& log) {
    clock_ = record.lrsn.value_or(clock_);
    report.has_page_sets = false;
    const bool is_row = record.role == Role::change || record.role == Role::compensation;
    if (!is_row && !record.ends_unit && record.role != Role::begin) {
      return;
    }
    const bool is_journal = family_of(record.format) == Family::ibmi;
    const bool is_alone = is_journal ? record.unit == Rba{} : record.ends_unit && is_row;
    Unit& unit = unit_of({&log, is_alone ? Rba{} : record.unit}, record);
    unit.first = unit.first != Lrsn{} ? unit.first : clock_;
    unit.last = unit.first != Lrsn{} ? clock_ : Lrsn{};
    if (is_row) {
      SpaceUse& space = space_of(record.object.value_or(0));
      space.name = !space.name.empty() ? space.name
                   : is_journal        ? ibmi::Entry(record).table()
                                       : object_label(record.format, record.object.value_or(0));
      count_change(space, record.position, clock_);
      unit.rows += record.role == Role::change ? 1 : 0;
    }
    if (const auto who = unit.plan == nullptr ? rows::identity_of(record) : std::nullopt) {
      unit.plan = &report.plans[is_journal ? who->plan : who->authid];
    }
    if (record.ends_unit || is_alone) {
      end(unit, record.role == Role::rollback);
    }
  }

  static void count_change(SpaceUse& space, Rba position, Lrsn clock) {
    space.changes += !space.copy || (std::holds_alternative<Rba>(*space.copy)
                                         ? position >= std::get<Rba>(*space.copy)
                                         : clock >= std::get<Lrsn>(*space.copy))
                         ? 1U
                         : 0U;
  }

  PlanUse& plan_of(const LogRecord& record) {
    const rows::Field& field = bodies_.layout().plan;
    const bool is_plain = record.role == Role::begin && field.size == sizeof(u64) &&
                          record.body().size() >= field.end();
    PlanUse*& known = plans_[is_plain ? load_little<u64>(&record.body()[field.at]) : 0];
    if (known == nullptr || !is_plain) {
      const std::optional<rows::Identity> who = bodies_.identity(record);
      if (!who && record.role == Role::begin) {
        throw Error(Fault::damaged, fmt::format("the Begin-UR record at RBA {} has no plan where "
                                                "the layout has it. See 'arclog layout'",
                                                to_string(record.position)));
      }
      known = &report.plans[who ? who->plan : std::string(kUnknownPlan)];
    }
    return *known;
  }

  void end(Unit& unit, bool rolled_back) {
    PlanUse& plan = unit.plan != nullptr ? *unit.plan : report.plans[std::string(kUnknownPlan)];
    ++plan.units;
    plan.rollbacks += rolled_back ? 1 : 0;
    plan.rows += unit.rows;
    for (const auto& [worst, value] :
         {std::pair{&plan.longest,
                    std::chrono::duration<double>(unit.last.time() - unit.first.time()).count()},
          {&plan.largest, static_cast<double>(unit.rows)}}) {
      if (value > worst->value) {
        *worst = {value, unit.key.unit, unit.member};
      }
    }
    if (const rows::UnitKey key = std::exchange(unit.key, {});
        &unit != &slots_[hash_bits(key.unit.low, kSlotBits)]) {
      others_.erase(key);
    }
  }

  SpaceUse& space_of(u64 object) {
    auto& [key, space] = recent_[hash_bits(object, kSlotBits)];
    if (space == nullptr || key != object) [[unlikely]] {
      key = object;
      space = &report.spaces[object];
      space->copy =
          thresholds_.copies.contains(object) ? thresholds_.copies.at(object) : thresholds_.copy;
    }
    return *space;
  }

  void add_row(const LogRecord& record) {
    require(record.object.has_value(),
            "records do not have DBID and PSID where arclog expects them. See 'arclog doctor'");
    SpaceUse& space = space_of(record.object.value_or(0));
    if (space.copy && std::holds_alternative<Rba>(*space.copy) && record.member != 0) {
      throw Error(Fault::usage,
                  "in a data sharing group, give an image copy's point as lrsn:HEX or a time");
    }
    count_change(space, record.position, record.lrsn.value_or(Lrsn{}));
  }

  void add_outside_unit(const LogRecord& record, const reader::Log& log) {
    if (const auto id =
            record.role == Role::open_unit ? rows::Bodies::open_unit(record) : std::nullopt) {
      Unit& unit = unit_of({&log, *id}, record);
      unit.last = record.lrsn.value_or(unit.last);
      unit.plan = unit.plan != nullptr ? unit.plan : &plan_of(record);
    } else if (const std::string name = bodies_.page_set_name(record); !name.empty()) {
      space_of(record.object.value_or(0)).name = name;
    }
  }

  const rows::Bodies& bodies_;
  const Thresholds& thresholds_;
  std::vector<Unit> slots_ = std::vector<Unit>(size_t{1} << kSlotBits);
  rows::UnitMap<Unit> others_;
  Lrsn clock_;
  std::unordered_map<u64, PlanUse*> plans_;  ///< By the logged name.
  std::vector<std::pair<u64, SpaceUse*>> recent_ =
      std::vector<std::pair<u64, SpaceUse*>>(size_t{1} << kSlotBits);
};

void judge(StandardsReport& report, const Thresholds& thresholds) {
  const auto check = [&](std::string_view rule, const std::string& subject, double value,
                         std::optional<double> limit, std::optional<PlanUse::Worst> unit) {
    if (limit && value > *limit) {
      report.violations.push_back({rule, subject, value, *limit, unit});
    }
  };
  for (const auto& [name, use] : report.plans) {
    const Limits own = thresholds.plans.contains(name) ? thresholds.plans.at(name) : Limits{};
    const auto limit = [&](std::optional<double> Limits::* which) {
      return own.*which ? own.*which : thresholds.all.*which;
    };
    check("seconds_between_commits", name, use.longest.value, limit(&Limits::seconds), use.longest);
    check("rows_per_unit", name, use.largest.value, limit(&Limits::rows), use.largest);
    if (static_cast<double>(use.units) >= thresholds.least_units && name != kUnknownPlan) {
      check("rollback_percent", name, use.rollback_percent(), limit(&Limits::rollback_percent),
            std::nullopt);
    }
  }
  std::erase_if(report.spaces, [](const auto& it) { return it.second.changes == 0; });
  for (const auto& [object, use] : report.spaces) {
    check("changes_since_copy",
          !report.has_page_sets ? use.name
                                : fmt::format("{:04X}.{:04X}{}{}", object >> 16, object & 0xFFFF,
                                              use.name.empty() ? "" : " ", use.name),
          static_cast<double>(use.changes), thresholds.changes_since_copy, std::nullopt);
  }
}

}  // namespace

Thresholds Thresholds::parse(std::string_view toml,
                             const std::function<CopyPoint(const std::string&)>& point_of) {
  Thresholds thresholds;
  for (const Setting& setting : read_settings(toml)) {
    const std::vector<std::string>& keys = setting.keys;
    if (keys.size() > 1 && keys[0] == "copies") {
      read_copy(setting, point_of, thresholds);
    } else if (setting.path() == "changes_since_copy") {
      thresholds.changes_since_copy = setting.number(kLargest);
    } else if (setting.path() == "least_units") {
      thresholds.least_units = setting.number(kLargest);
    } else if (keys.size() == 3 && keys[0] == "plans"
                   ? !read_limit(setting, thresholds.plans[upper_case(keys[1])])
                   : keys.size() != 1 || !read_limit(setting, thresholds.all)) {
      setting.fail("is no threshold. See 'arclog standards --help'");
    }
  }
  return thresholds;
}

StandardsReport check_standards(reader::Reader& log, const rows::Bodies& bodies,
                                const Thresholds& thresholds, const UnitFilter& filter,
                                const std::function<void(const reader::Problem&)>& on_problem) {
  Survey survey(bodies, thresholds);
  const bool takes_all = filter.who.empty() && filter.units.empty() && filter.operations.empty() &&
                         filter.objects.empty();
  const auto admits_row = [&](const LogRecord& record) {
    const std::optional<rows::Operation> operation = bodies.operation(record);
    return !operation ||
           ((filter.objects.empty() || filter.objects.contains(record.object.value_or(0))) &&
            (filter.operations.empty() || std::ranges::contains(filter.operations, *operation)));
  };
  print::Filter units({.units = filter.units, .who = filter.who}, bodies, false);
  for (Status status = log.next(); status != Status::end; status = log.next()) {
    if (status < Status::end) [[likely]] {
      const LogRecord& record = log.record();
      if (takes_all || (record.unit == Rba{} && is_db2z(record.format)
                            ? record.role != Role::open_unit
                            : units.admits(record, log.log()) && admits_row(record))) {
        survey.add(record, log.log());
      }
    } else {
      on_problem(log.problem());
      survey.end_all();
    }
  }
  survey.end_all();
  judge(survey.report, thresholds);
  return std::move(survey.report);
}

}  // namespace arclog::recovery
