#include "bsds/inventory_json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bsds/text.h"
#include "codec/base/version.h"

namespace arclog::bsds {
namespace {

constexpr std::string_view kFormat = "arclog-bsds-inventory";
constexpr unsigned kVersion = 1;

// Each `fields` names the keys of one type, for reading and for writing. T may be const.
template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

void fields(auto& field, Is<Span> auto& span) {
  field("start_rba", span.rbas.first);
  field("end_rba", span.rbas.last);
  field("start_lrsn", span.start_lrsn);
  field("end_lrsn", span.end_lrsn);
  field("start_time", span.start_time);
  field("end_time", span.end_time);
}

void fields(auto& field, Is<LogEntry> auto& entry) {
  field("dsname", entry.name);
  fields(field, entry.span);
  field("made_local", entry.made);
  field("status", entry.status);
  field("volume", entry.volume);
  field("unit", entry.unit);
  field("catalogued", entry.catalogued);
}

void fields(auto& field, Is<LogCopy> auto& copy) {
  field("active_logs", copy.actives);
  field("archives", copy.archives);
}

void fields(auto& field, Is<Checkpoint> auto& checkpoint) {
  field("begin_rba", checkpoint.begin);
  field("end_rba", checkpoint.end);
  field("end_lrsn", checkpoint.lrsn);
  field("time", checkpoint.time);
  field("shutdown", checkpoint.shutdown);
}

void fields(auto& field, Is<Restart> auto& restart) {
  field("id", restart.id);
  field("active", restart.active);
  field("use_count", restart.use_count);
  field("forward", restart.forward);
  field("backout", restart.backout);
  field("start_rba", restart.start_rba);
  field("end_rba", restart.end_rba);
  field("checkpoint_rba", restart.checkpoint_rba);
  field("end_lrsn", restart.end_lrsn);
  field("end_time", restart.end_time);
  field("syspitr", restart.syspitr);
  field("syspitrt", restart.syspitrt);
  field("other", restart.other);
}

void fields(auto& field, Is<Member> auto& member) {
  field("name", member.name);
  field("id", member.id);
  field("group", member.group);
  field("bsds1", member.bsds1);
  field("bsds2", member.bsds2);
  field("state", member.state);
  field("other", member.other);
}

void fields(auto& field, Is<Bsds> auto& bsds) {
  field("member", bsds.member);
  field("group", bsds.group);
  field("bsds", bsds.name);
  field("bsds_copy", bsds.copy);
  field("data_sharing", bsds.sharing);
  field("rba_digits", bsds.digits);
  field("catalog", bsds.catalog);
  field("highest_written_rba", bsds.highest_written);
  field("highest_written_time", bsds.highest_written_time);
  field("highest_offloaded_rba", bsds.highest_offloaded);
  field("lrsn_delta", bsds.clock_delta);
  field("header", bsds.header);
  field("member_records", bsds.members);
  field("copy1", bsds.copies[0]);
  field("copy2", bsds.copies[1]);
  field("checkpoints", bsds.checkpoints);
  field("restarts", bsds.restarts);
  field("ddf", bsds.ddf);
  field("ccsids", bsds.ccsids);
  field("other", bsds.other);
}

template <class T>
concept Plain = std::integral<T> || std::same_as<T, std::string> || std::same_as<T, Settings>;
template <class T>
concept Point = std::same_as<T, Rba> || std::same_as<T, Lrsn> || std::same_as<T, Time>;

template <class T>
Json write(const T& value) {
  if constexpr (Plain<T>) {
    return value;
  } else if constexpr (Point<T>) {
    return to_string(value);
  } else if constexpr (std::same_as<T, DataSetName>) {
    return value.text();
  } else if constexpr (requires { value.has_value(); }) {
    return value ? write(*value) : Json();
  } else if constexpr (std::ranges::range<T>) {
    Json array = Json::array();
    for (const auto& item : value) {
      array.push_back(write(item));
    }
    return array;
  } else {
    // An object that grows copies its members.
    Json::object_t object;
    object.reserve(std::same_as<T, Bsds> ? 24 : 13);
    const auto field = [&](const char* key, const auto& part) {
      object.emplace_back(key, write(part));
    };
    fields(field, value);
    return object;
  }
}

template <class T>
T valid(std::optional<T> value, const Json& json) {
  if (!value) {
    throw Error(Fault::damaged, json.dump() + " is not a valid value");
  }
  return *std::move(value);
}

template <class T>
void read(const Json& json, T& value) {
  const auto text = [&]() -> const std::string& { return json.get_ref<const std::string&>(); };
  if constexpr (std::same_as<T, u32>) {
    require(json.is_number_unsigned() && json <= 999'999'999, "a number is not valid");
    json.get_to(value);
  } else if constexpr (Plain<T>) {
    json.get_to(value);
  } else if constexpr (std::same_as<T, Rba>) {
    value = valid(parse_rba(text()), json);
  } else if constexpr (std::same_as<T, Lrsn>) {
    value = valid(parse_lrsn(text(), Edge::start), json);
  } else if constexpr (std::same_as<T, Time>) {
    value = valid(parse_time(text()), json);
  } else if constexpr (std::same_as<T, DataSetName>) {
    value = text().empty() ? DataSetName() : valid(DataSetName::parse(text()), json);
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) {
      read(json, value.emplace());
    }
  } else if constexpr (std::ranges::range<T>) {
    require(json.is_array(), "a list is not an array");
    value.reserve(json.size());
    for (const Json& item : json) {
      read(item, value.emplace_back());
    }
  } else {
    const auto field = [&](const char* key, auto& part) { read(json.at(key), part); };
    fields(field, value);
  }
}

/// Holds a file that was changed by hand to the rules of a listing.
void check(Bsds& bsds) {
  const auto name = [](const std::string& text) { return text.empty() || is_qualifier(text); };
  require(name(bsds.member) && name(bsds.group) && name(bsds.catalog) &&
              std::ranges::all_of(bsds.members, name, &Member::name),
          "a member, group or catalog name is not valid");
  require(bsds.digits == kNarrowDigits || bsds.digits == 16 || bsds.digits == kWideDigits,
          "rba_digits is not 12, 16 or 20");
  for (const LogCopy& copy : bsds.copies) {
    for (const LogEntry& entry : copy.archives) {
      require(is_volume(entry.volume) && is_unit(entry.unit), "a volume or unit is not valid");
    }
    for (const std::vector<LogEntry>* list : {&copy.actives, &copy.archives}) {
      for (const LogEntry& entry : *list) {
        require(!entry.name.empty() && entry.span.rbas.first <= entry.span.rbas.last,
                "a log entry has no name, or ends before it starts");
      }
    }
  }
  if (const auto password = bsds.ddf.find("PASSWORD"); password != bsds.ddf.end()) {
    password->second = kHiddenPassword;
  }
}

}  // namespace

Json to_json(const Bsds& bsds) { return write(bsds); }
Json to_json(const Span& span) { return write(span); }

std::string serialise(const Inventory& inventory) {
  Json json{{"format", kFormat}, {"version", kVersion}};
  json["members"] = write(inventory);
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Inventory parse_inventory(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    require(json.value("format", "") == kFormat, "this JSON is not an arclog inventory");
    require_version("the inventory", json.at("version"), kVersion);
    Inventory maps;
    read(json.at("members"), maps);
    require(!maps.empty(), "the inventory is empty");
    Inventory inventory;
    for (Bsds& bsds : maps) {
      check(bsds);
      bsds.from_inventory = true;
      add_map(inventory, std::move(bsds));
    }
    return inventory;
  } catch (const Json::exception& error) {
    throw Error(Fault::damaged, fmt::format("the inventory is damaged: {}", error.what()));
  }
}

}  // namespace arclog::bsds
