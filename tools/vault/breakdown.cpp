#include "tools/vault/breakdown.h"

#include <fmt/ranges.h>

#include "bsds/text.h"
#include "codec/base/code_page.h"
#include "codec/framing/type_names.h"
#include "codec/rows/csv_table.h"

namespace arclog::vault {
namespace {

/// The members of a group write to the same objects.
std::string scope_of(const Log& log) {
  return log.member == 0 ? log.label : log.source.empty() ? "group" : log.source + "/group";
}

/// From a database's and a space's names, in 8 EBCDIC bytes each. Empty unless both are names.
std::string logged_name(Bytes bytes, CodePage& ebcdic) {
  std::vector<std::string> parts;
  for (const Bytes half : {bytes.first(bytes.size() / 2), bytes.subspan(bytes.size() / 2)}) {
    parts.emplace_back(bsds::trim(ebcdic.decode(half).value_or("")));
    if (parts.back().empty() ||
        std::ranges::any_of(parts.back(), [](u8 c) { return c <= ' ' || c > '~'; })) {
      return "";
    }
  }
  return parts[0] + "." + parts[1];
}

Share object_share(Family family, u64 object, std::string name,
                   const std::map<u64, ObjectTitle>& catalog) {
  if (object == 0) {
    return {.name = "commits and other records"};
  }
  if (family == Family::ibmi) {
    return {.name = name.empty() ? object_label(LogFormat::ibmi_buffer, object) : name};
  }
  const auto [database, space] = split_object(
      object, family == Family::wal ? LogFormat::postgresql_wal : LogFormat::db2z_extended);
  std::string ids = family == Family::wal ? fmt::format("database {}, file {}", database, space)
                    : family == Family::luw
                        ? fmt::format("table space {}, table {}", database, space)
                        : fmt::format("DBID {}, PSID {}", database, space);
  if (const auto title = catalog.find(database << 32 | space); title != catalog.end()) {
    const std::string tables = fmt::format("{}", fmt::join(title->second.tables, ", "));
    name = !title->second.space.empty() ? title->second.space : name.empty() ? tables : name;
    ids += name != tables && !tables.empty() ? ": " + tables : "";
  }
  return name.empty() ? Share{.name = ids} : Share{.name = name, .detail = ids};
}

/// The copies of one share are neighbours, and stay so.
void sort_by_size(std::vector<Share>& shares) {
  const auto key = [](const Share& it) { return std::tuple(it.name, it.log, it.detail); };
  std::map<std::invoke_result_t<decltype(key), Share>, u64> sizes;
  for (const Share& share : shares) {
    sizes[key(share)] += share.usage.size;
  }
  std::ranges::stable_sort(shares, std::greater(), [&](const Share& it) { return sizes[key(it)]; });
}

}  // namespace

std::map<u64, ObjectTitle> read_titles(std::string_view csv) {
  constexpr i64 kLargestId = 0xFFFF'FFFF;
  const rows::CsvTable table(csv, {"DBID", "PSID", "TBNAME"});
  const auto qualified = [](std::string_view first, std::string_view second) {
    return fmt::format("{}{}{}", first, first.empty() ? "" : ".", second);
  };
  std::map<u64, ObjectTitle> titles;
  for (const rows::CsvTable::Row& row : table.rows()) {
    ObjectTitle& title = titles[row.id("DBID", kLargestId) << 32 | row.id("PSID", kLargestId)];
    if (!row.text("TSNAME").empty()) {
      title.space = qualified(row.text("DBNAME"), row.text("TSNAME"));
    }
    if (const std::string name = qualified(row.text("TBCREATOR"), row.text("TBNAME"));
        !name.empty() && !std::ranges::contains(title.tables, name)) {
      title.tables.push_back(name);
    }
  }
  return titles;
}

void Breakdown::add(const Stored& file) {
  if (file.series.family == Family::none || file.summary.stream.format == LogFormat::other) {
    return;
  }
  Sums& sums = sums_[file.series];
  sums.format = file.summary.stream.format;
  sums.whole += {0, file.summary.size, file.stored_size};
  for (const Tally& tally : file.summary.tallies) {
    const Usage usage{tally.records, tally.bytes, tally.stored};
    sums.types[tally.type] += usage;
    sums.objects[tally.object] += usage;
  }
  for (const ObjectName& name : file.summary.names) {
    sums.names[name.object] = name.name;
  }
}

void Breakdown::finish(const Contents& contents, const std::map<u64, ObjectTitle>& catalog,
                       SpaceReport& report) const {
  std::map<SeriesKey, const Stored*> samples;
  for (const Stored& file : contents.files()) {
    samples.try_emplace(file.series, &file);
  }
  std::map<std::pair<std::string, u32>, Usage> types;
  std::map<std::tuple<std::string, Family, u64, u32>, Usage> objects;
  std::map<std::pair<std::string, u64>, Bytes> names;
  for (const auto& [series, sums] : sums_) {
    const Stored& sample = *samples.at(series);
    const u32 copy = series.family == Family::db2z ? sample.track : 0;
    const std::string scope = scope_of(*contents.log_of(sample));
    Usage records;
    for (const auto& [type, usage] : sums.types) {
      types[{std::string(kind_of_record(sums.format, type)), copy}] += usage;
      records += usage;
    }
    types[{"page headers and unused space", copy}] +=
        {0, sums.whole.size - std::min(records.size, sums.whole.size),
         sums.whole.stored - std::min(records.stored, sums.whole.stored)};
    for (const auto& [object, usage] : sums.objects) {
      objects[{scope, series.family, object, copy}] += usage;
    }
    for (const auto& [object, name] : sums.names) {
      names[{scope, object}] = name;
    }
  }
  for (const auto& [key, usage] : types) {
    report.types.push_back({key.first, key.second, usage});
  }
  std::optional<CodePage> ebcdic;
  for (const auto& [key, usage] : objects) {
    const auto& [scope, family, object, copy] = key;
    const auto logged = names.find({scope, object});
    const std::string name =
        logged == names.end() ? ""
        : family == Family::ibmi
            ? std::string(logged->second.begin(), logged->second.end())
            : logged_name(logged->second, ebcdic ? *ebcdic : ebcdic.emplace("IBM037"));
    Share& share = report.objects.emplace_back(object_share(family, object, name, catalog));
    share.copy = copy;
    share.usage = usage;
    share.log = scope;
  }
  sort_by_size(report.types);
  sort_by_size(report.objects);
}

}  // namespace arclog::vault
