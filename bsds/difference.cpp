#include "bsds/difference.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "bsds/inventory_json.h"

namespace arclog::bsds {
namespace {

/// The things in a BSDS, each under a name that stays the same when it changes.
using Items = std::vector<std::pair<std::string, const Json*>>;

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>()
                           : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Items items_of(const Json& bsds) {
  Items items;
  std::unordered_map<std::string, size_t> counts;
  const auto add = [&](std::string name, const Json& value) {
    const size_t count = ++counts[name];
    items.emplace_back(count == 1 ? std::move(name) : fmt::format("{} ({})", name, count), &value);
  };
  const auto add_list = [&](const Json& list, const std::string& kind, const char* key) {
    for (const Json& item : list) {
      const std::string volume = item.is_object() ? item.value("volume", "") : "";
      add(fmt::format("{} {}{}{}", kind, text_of(key != nullptr ? item[key] : item),
                      volume.empty() ? "" : " on ", volume),
          item);
    }
  };
  for (const auto& [key, value] : bsds.items()) {
    if (key == "copy1" || key == "copy2") {
      add_list(value["active_logs"], fmt::format("active log copy {}", key.back()), "dsname");
      add_list(value["archives"], fmt::format("archive copy {}", key.back()), "dsname");
    } else if (key == "checkpoints") {
      add_list(value, "checkpoint", "begin_rba");
    } else if (key == "restarts") {
      add_list(value, "restart record", "id");
    } else if (key == "member_records") {
      add_list(value, "member record", "name");
    } else if (value.is_array()) {
      add_list(value, "line", nullptr);
    } else if (value.is_object()) {
      for (const auto& [name, setting] : value.items()) {
        add(fmt::format("{} {}", key, name), setting);
      }
    } else {
      add(key, value);
    }
  }
  return items;
}

/// The parts of `value` that `other` does not share.
std::string distinct(const Json& value, const Json* other) {
  if (!value.is_object()) {
    return text_of(value);
  }
  std::vector<std::string> parts;
  for (const auto& [key, part] : value.items()) {
    const bool blank = part.empty() || (part.is_string() && text_of(part).empty());
    if (other != nullptr ? part != other->at(key) : !blank && key != "dsname") {
      parts.push_back(fmt::format("{}={}", key, text_of(part)));
    }
  }
  return fmt::to_string(fmt::join(parts, " "));
}

void compare_maps(const Bsds& before, const Bsds& after, std::vector<Difference>& found) {
  const Json old_json = to_json(before);
  const Json new_json = to_json(after);
  const Items old_items = items_of(old_json);
  const Items new_items = items_of(new_json);
  const std::unordered_map<std::string_view, const Json*> old_values(old_items.begin(),
                                                                     old_items.end());
  const std::unordered_map<std::string_view, const Json*> new_values(new_items.begin(),
                                                                     new_items.end());
  const std::string member = after.label();
  for (const auto& [name, value] : old_items) {
    if (!new_values.contains(name)) {
      found.push_back({member, Difference::Kind::removed, name, distinct(*value, nullptr), ""});
    }
  }
  for (const auto& [name, value] : new_items) {
    const auto old = old_values.find(name);
    if (old == old_values.end()) {
      found.push_back({member, Difference::Kind::added, name, "", distinct(*value, nullptr)});
    } else if (*old->second != *value) {
      found.push_back({member, Difference::Kind::changed, name, distinct(*old->second, value),
                       distinct(*value, old->second)});
    }
  }
}

}  // namespace

std::vector<Difference> compare(const Inventory& before, const Inventory& after) {
  std::vector<Difference> found;
  const bool single = before.size() == 1 && after.size() == 1;
  for (const Bsds& old : before) {
    const auto now = single ? after.begin() : std::ranges::find(after, old.label(), &Bsds::label);
    if (now == after.end()) {
      found.push_back({old.label(), Difference::Kind::removed, "log map", "", ""});
    } else if (old != *now) {
      compare_maps(old, *now, found);
    }
  }
  for (const Bsds& now : after) {
    if (!single && !std::ranges::contains(before, now.label(), &Bsds::label)) {
      found.push_back({now.label(), Difference::Kind::added, "log map", "", ""});
    }
  }
  return found;
}

}  // namespace arclog::bsds
