#include "bsds/site.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "bsds/text.h"
#include "codec/base/toml.h"

namespace arclog::bsds {
namespace {

[[noreturn]] void refuse(const toml::node& node, std::string_view problem) {
  fail_at(node.source().begin.line, std::string(problem));
}

/// Calls `read(key, value)` for each of a table's keys, which must be among `known`.
void for_each_key(const toml::node& node, std::initializer_list<std::string_view> known,
                  const std::function<void(std::string_view, const toml::node&)>& read) {
  if (!node.is_table()) {
    refuse(node, "a table belongs here");
  }
  for (const auto& [key, value] : *node.as_table()) {
    if (known.size() != 0 && !std::ranges::contains(known, key.str())) {
      refuse(value,
             fmt::format("there is no key '{}' here, only {}", key.str(), fmt::join(known, ", ")));
    }
    read(key.str(), value);
  }
}

/// From a string or an array of them.
std::vector<std::string> texts(const toml::node& node) {
  std::vector<std::string> found;
  const auto add = [&](const toml::node& item) {
    if (!item.is_string()) {
      refuse(item, "a text in quotes belongs here");
    }
    found.push_back(item.as_string()->get());
  };
  if (node.is_array()) {
    std::for_each(node.as_array()->begin(), node.as_array()->end(), add);
  } else {
    add(node);
  }
  return found;
}

std::vector<std::string> words(const toml::node& node, bool (*valid)(std::string_view),
                               std::string_view rule) {
  std::vector<std::string> found = texts(node);
  for (std::string& word : found) {
    word = upper_case(trim(word));
    if (!valid(word)) {
      refuse(node, fmt::format("'{}' is not valid: {}", word, rule));
    }
  }
  return found;
}

std::vector<std::string> volumes(const toml::node& node) {
  return words(node, is_volume, "a volume has up to 6 letters and digits");
}

std::vector<DataSetName> names(const toml::node& node) {
  const auto valid = [](std::string_view text) { return DataSetName::parse(text).has_value(); };
  std::vector<DataSetName> found;
  std::ranges::transform(words(node, valid, DataSetName::kRule), std::back_inserter(found),
                         DataSetName::of);
  return found;
}

template <class T>
T only(std::vector<T> values, const toml::node& node) {
  if (values.size() != 1) {
    refuse(node, "one value belongs here");
  }
  return std::move(values[0]);
}

u32 number(const toml::node& node, i64 least, i64 most) {
  const i64 value = node.value_exact<i64>().value_or(-1);
  if (value < least || value > most) {
    refuse(node, fmt::format("a number from {} to {} belongs here", least, most));
  }
  return static_cast<u32>(value);
}

std::vector<std::string> job_card(const toml::node& node) {
  std::vector<std::string> lines;
  for (const std::string& text : texts(node)) {
    for_each_line(text, [&](const Line& line) { lines.emplace_back(trim(line.text)); });
  }
  if (lines.empty() || !lines[0].contains(" JOB") ||
      !std::ranges::all_of(lines, [](const std::string& line) {
        return line.size() <= 71 && (line.starts_with("//") || line.starts_with("/*"));
      })) {
    refuse(
        node,
        "the job card is a JOB statement, in lines that start with // or /* and end by column 71");
  }
  return lines;
}

void read_allocation(std::string_view key, const toml::node& value, Allocation& allocation) {
  if (key == "volumes") {
    allocation.volumes = volumes(value);
  } else if (key == "megabytes") {
    allocation.megabytes = number(value, 1, i64{768} * 1024);
  } else {
    allocation.names.at(key == "copy1" ? 0 : 1) = names(value);
  }
}

void read_placement(std::string_view key, const toml::node& value, Placement& placement) {
  if (key == "volume") {
    placement.volume = only(volumes(value), value);
  } else if (key == "unit") {
    placement.unit = only(words(value, is_unit, "a unit has up to 8 letters and digits"), value);
  } else if (key == "copy") {
    placement.copy = number(value, 1, 2);
  } else if (value.is_boolean()) {
    placement.catalogued = value.as_boolean()->get();
  } else {
    refuse(value, "true or false belongs here");
  }
}

void read_section(std::string_view section, const toml::node& table, MemberSite& site) {
  if (section == "bsds") {
    for_each_key(table, {"copy1", "copy2", "source", "volumes", "megabytes"},
                 [&](std::string_view key, const toml::node& value) {
                   if (key.starts_with("copy") || key == "source") {
                     const DataSetName name = only(names(value), value);
                     if (key == "source") {
                       site.bsds_source = name;
                       return;
                     }
                   }
                   read_allocation(key, value, site.bsds);
                 });
  } else if (section == "active_logs") {
    for_each_key(table, {"copy1", "copy2", "volumes", "megabytes"},
                 [&](std::string_view key, const toml::node& value) {
                   read_allocation(key, value, site.active_logs);
                 });
  } else if (section == "archives") {
    for_each_key(table, {"volume", "unit", "catalog", "copy"},
                 [&](std::string_view key, const toml::node& value) {
                   read_placement(key, value, site.archives);
                 });
  }
}

Site read_site(const toml::table& file) {
  Site site;
  for_each_key(file,
               {"job_card", "libraries", "maxarch", "bsds", "active_logs", "archives", "members"},
               [&](std::string_view key, const toml::node& value) {
                 if (key == "job_card") {
                   site.job_card = job_card(value);
                 } else if (key == "libraries") {
                   site.libraries = names(value);
                 } else if (key == "maxarch") {
                   site.maxarch = number(value, kLeastMaxarch, 1'000'000);
                 }
                 read_section(key, value, site.common);
               });
  if (const toml::node* members = file.get("members")) {
    for_each_key(*members, {}, [&](std::string_view name, const toml::node& sections) {
      MemberSite& member = site.members[upper_case(name)] = site.common;
      for_each_key(
          sections, {"bsds", "active_logs", "archives"},
          [&](std::string_view key, const toml::node& value) { read_section(key, value, member); });
    });
  }
  return site;
}

}  // namespace

void Placement::fill_from(const Placement& other) {
  volume = volume.empty() ? other.volume : volume;
  unit = unit.empty() ? other.unit : unit;
  catalogued = catalogued ? catalogued : other.catalogued;
  copy = copy != 0 ? copy : other.copy;
}

const MemberSite& Site::of(const Bsds& bsds) const {
  const auto found = members.find(bsds.label());
  return found != members.end() ? found->second : common;
}

Site parse_site(std::string_view text) {
  try {
    return read_site(parse_toml(text));
  } catch (const toml::parse_error& error) {
    fail_at(error.source().begin.line, fmt::format("this is not TOML: {}", error.description()));
  }
}

}  // namespace arclog::bsds
