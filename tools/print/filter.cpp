#include "tools/print/filter.h"

#include <fmt/format.h>
#include <fnmatch.h>

namespace arclog::print {
namespace {

template <class T>
bool allows(const std::vector<T>& values, const std::type_identity_t<T>& value) {
  return values.empty() || std::ranges::contains(values, value);
}

}  // namespace

bool any_matches(std::span<const std::string> patterns, const std::string& text) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
         });
}

bool Who::admits(const rows::Identity& identity) const {
  return any_matches(plans, identity.plan) && any_matches(authids, identity.authid) &&
         any_matches(correlations, identity.correlation) &&
         (any_matches(connections, identity.connection) ||
          any_matches(connections, identity.connection_type));
}

reader::ObjectTest Criteria::objects(LogFormat format) const {
  if (databases.empty() && spaces.empty()) {
    return {};
  }
  return [databases = databases, spaces = spaces, format](u64 object) {
    const auto [database, space] = split_object(object, format);
    return object != 0 && allows(databases, database) && allows(spaces, space);
  };
}

Filter::Filter(Criteria criteria, const rows::Bodies& bodies, bool backward)
    : criteria_(std::move(criteria)), bodies_(bodies), backward_(backward) {}

bool Filter::admits(const LogRecord& record, const reader::Log& log) {
  const Criteria& wanted = criteria_;
  const auto has_bits = [&](u64 bits) { return (record.type & bits) == bits; };
  return ((wanted.who.empty() && wanted.luwids.empty()) || admits_unit(record, log)) &&
         allows(wanted.units, record.unit) && allows(wanted.types, record.type) &&
         allows(wanted.subtypes, record.subtype) &&
         (wanted.type_bits.empty() || std::ranges::any_of(wanted.type_bits, has_bits)) &&
         (!wanted.data_only || record.role == Role::change || record.role == Role::compensation) &&
         (wanted.value.empty() ||
          (wanted.offset + wanted.value.size() <= record.bytes.size() &&
           same_bytes(wanted.value, record.bytes.subspan(wanted.offset, wanted.value.size())))) &&
         admits_object(record);
}

bool Filter::admits_object(const LogRecord& record) const {
  const Criteria& wanted = criteria_;
  if (wanted.databases.empty() && wanted.spaces.empty() && wanted.pages.empty() &&
      wanted.rids.empty()) {
    return true;
  }
  if (!record.object) {
    throw Error(Fault::damaged,
                fmt::format("at RBA {}, records do not have DBID, OBID and page where arclog "
                            "expects them, so it cannot select by those. See 'arclog doctor'",
                            to_string(record.position)));
  }
  const auto [database, space] = split_object(*record.object, record.format);
  if (record.object == 0U || !allows(wanted.databases, database) || !allows(wanted.spaces, space)) {
    return false;
  }
  if (!record.page) {
    return wanted.pages.empty() && wanted.rids.empty();
  }
  const std::optional<rows::Entry> entry =
      wanted.rids.empty() ? std::nullopt : bodies_.entry(record);
  return allows(wanted.pages, *record.page) &&
         (wanted.rids.empty() ||
          (entry && allows(wanted.rids, u64{*record.page} << 8 | entry->row)));
}

bool Filter::admits_begin(const LogRecord& record) const {
  const std::optional<rows::Identity> identity = bodies_.identity(record);
  if (!identity) {
    throw Error(Fault::damaged,
                fmt::format("the Begin-UR record at RBA {} has no plan and authorization id where "
                            "arclog expects them, so it cannot select by who ran a unit",
                            to_string(record.position)));
  }
  return criteria_.who.admits(*identity) &&
         (criteria_.luwids.empty() || any_matches(criteria_.luwids, bodies_.luwid(record)));
}

bool Filter::admits_unit(const LogRecord& record, const reader::Log& log) {
  if (record.format == LogFormat::postgresql_wal) {
    throw Error(Fault::usage, "WAL does not say who ran a transaction");
  }
  if (family_of(record.format) == Family::ibmi) {
    return criteria_.who.admits(rows::identity_of(record).value_or(rows::Identity{}));
  }
  if (family_of(record.format) == Family::luw) {
    if (surveyed_.insert(&log).second) {
      // Only a unit's last record says who ran it.
      for (reader::LogCursor all(log, log.rbas(), false); true;) {
        const reader::Status status = all.next();
        if (status == reader::Status::end) {
          break;
        }
        if (const auto who =
                status == reader::Status::record ? rows::identity_of(all.record()) : std::nullopt;
            who && criteria_.who.admits(*who)) {
          units_[{&log, all.record().unit}] = true;
        }
      }
    }
    return units_.contains({&log, record.unit});
  }
  if (record.unit == Rba{}) {
    return false;
  }
  const auto [known, fresh] = units_.try_emplace({&log, record.unit}, false);
  if (fresh && record.role == Role::begin) {
    known->second = admits_begin(record);
  } else if (fresh) {
    reader::LogCursor begin(log, {record.unit, record.unit}, false);
    const bool found = begin.next() == reader::Status::record && begin.record().role == Role::begin;
    known->second = found && admits_begin(begin.record());
    unknown_ += found ? 0 : 1;
  }
  const bool admitted = known->second;
  if (backward_ ? record.role == Role::begin : record.ends_unit) {
    units_.erase(known);
  }
  return admitted;
}

}  // namespace arclog::print
