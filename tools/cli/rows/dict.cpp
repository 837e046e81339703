#include <nlohmann/json.hpp>

#include "codec/rows/db2z/harvest.h"
#include "tools/cli/commands.h"
#include "tools/cli/outputs.h"
#include "tools/cli/rows/mining.h"
#include "tools/cli/table.h"
#include "tools/vault/dictionaries.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr Option kStore{"store", 0, "DIR", "the dictionary store (default: that of --vault)"};
constexpr Option kDbid{"dbid", 0, "N", "the database's id, in decimal or after 0x"};
constexpr Option kPsid{"psid", 0, "N", "the table space's"};
constexpr Option kPart{"part", 0, "N", "the partition (default 1)"};
constexpr Option kFromLrsn{"from-lrsn", 0, "X", "the LRSN or the time from which it is in force"};
constexpr Option kDictionary{"dictionary", 0, "FILE", "an expansion dictionary"};

Path store_folder(const Arguments& arguments, bool makes, Context& context) {
  if (!arguments.has(kStore) && arguments.has(kVault)) {
    const vault::Vault vault = open_vault(arguments, context);
    vault.require_mounted();
    return makes ? vault::make_dictionary_folder(vault) : vault::dictionary_folder(vault.folder());
  }
  Path folder = arguments.required(kStore);
  if (makes) {
    std::filesystem::create_directories(folder);
  } else if (!present(folder)) {
    throw Error(Fault::absent, folder.string() + ": no such folder");
  }
  return folder;
}

std::optional<u16> id_of(const Arguments& arguments, const Option& option) {
  if (arguments.size(option, 0) > 0xFFFF) {
    throw Error(Fault::usage, fmt::format("--{} is 65535 at most", option.name));
  }
  return arguments.has(option) ? std::optional(static_cast<u16>(arguments.size(option, 0)))
                               : std::nullopt;
}

int add(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  std::ignore = std::tuple(arguments.required(kDbid), arguments.required(kPsid));
  const std::string from = arguments.required(kFromLrsn);
  Arguments options = arguments;
  options.operands.clear();
  const Reading reading(options, context);
  std::variant<Rba, Lrsn> point = reading.point(from, bsds::Edge::start);
  point = std::holds_alternative<Lrsn>(point) ? point
                                              : reading.point("lrsn:" + from, bsds::Edge::start);
  const rows::DictionaryMark mark{
      {id_of(arguments, kDbid).value_or(0), id_of(arguments, kPsid).value_or(0),
       std::max<u16>(id_of(arguments, kPart).value_or(1), 1)},
      std::get<Lrsn>(point),
      true};
  concerning(arguments.operands[0], [&] {
    InputFile input(context.files, arguments.operands[0]);
    const std::string entries = input.read_all(kMiB);
    std::ignore = rows::Dictionary(bytes_of(entries));
    rows::DictionaryStore(context.files, store_folder(arguments, true, context))
        .save(mark, bytes_of(entries), input);
  });
  return 0;
}

int list(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  Reading reading(arguments, context);
  Table table({">DBID", ">PSID", ">Part", "From LRSN", "From", "Until LRSN", "Until", ">Entries",
               "Source"});
  Json json = Json::array();
  for (const rows::DictionaryStore::Version& version :
       rows::DictionaryStore(context.files, store_folder(arguments, false, context)).versions()) {
    const auto [dbid, psid, part] = version.partition;
    if (id_of(arguments, kDbid).value_or(dbid) != dbid ||
        id_of(arguments, kPsid).value_or(psid) != psid ||
        id_of(arguments, kPart).value_or(part) != part) {
      continue;
    }
    Json& entry = json.emplace_back(Json{{"dbid", dbid}, {"psid", psid}, {"part", part}});
    for (const auto& [side, lrsn] : {std::pair{"from", version.from}, {"until", version.until}}) {
      entry[fmt::format("{}_lrsn", side)] = lrsn ? Json(to_string(*lrsn)) : Json();
      entry[fmt::format("{}_time", side)] =
          lrsn ? Json(reading.clock().text(reading.clock().time_of(*lrsn))) : Json();
    }
    entry.update({{"entries", version.size / 8}, {"source", version.from_log ? "log" : "added"}});
    Table::Row row;
    for (const auto& [key, value] : entry.items()) {
      row.push_back(value.is_string()     ? value.get<std::string>()
                    : !value.is_null()    ? value.dump()
                    : key == "until_lrsn" ? "current"
                    : key == "from_lrsn"  ? "not known"
                                          : "");
    }
    table.add(std::move(row));
  }
  print(context, arguments.has(kJson) ? json_text(json)
                 : table.empty()      ? "no dictionaries\n"
                                      : table.render());
  return 0;
}

int expand(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  const auto read = [&](const Operand& file, size_t limit) {
    return concerning(file.label(), [&] { return file.open(context)->read_all(limit); });
  };
  const std::string entries = read({arguments.required(kDictionary)}, kMiB);
  const std::string data = read({arguments.operands[0]}, 4 * kMiB);
  Buffer plain;
  concerning(arguments.text(kDictionary),
             [&] { rows::Dictionary(bytes_of(entries)).expand(bytes_of(data), plain); });
  Outputs outputs(context, arguments.has(kForce),
                  {arguments.operands[0], arguments.text(kDictionary)});
  outputs.add(arguments.text(kOutput, "-"), {plain.begin(), plain.end()});
  outputs.commit();
  return 0;
}

int harvest(const Arguments& arguments, Context& context) {
  Reading reading(arguments, context);
  const reader::Logs& logs = reading.logs();
  rows::DictionaryStore store(context.files, store_folder(arguments, true, context));
  rows::Harvest result =
      rows::harvest(logs, read_layout(arguments, context), store, true, context.files);
  for (const reader::Unusable& file : logs.unusable()) {
    result.problems.push_back(fmt::format("{}: {}", file.path.string(), file.error.what()));
  }
  for (const std::string& problem : result.problems) {
    complain(context, problem);
  }
  report_notes(
      {fmt::format("{} new, {} known already", counted(result.added, "version"), result.known)},
      arguments, context);
  return result.problems.empty() ? 0 : static_cast<int>(Fault::damaged);
}

}  // namespace

Command dict_add_command() {
  return {
      "dict add",
      "--store DIR --dbid N --psid N --from-lrsn X FILE",
      "Store a table space's expansion dictionary",
      R"(The log holds only dictionaries that were replaced, so the current one must be added. FILE is the
expansion dictionary alone: 4 to 64 KiB. X is where its LOAD or REORG ended.

Examples:
  arclog dict add --store dicts --dbid 267 --psid 2 --from-lrsn 00E398A435FC36A8F000 CUSTOMER.edict
)",
      {kStore, kVault, kSource, kDbid, kPsid, kPart, kFromLrsn, kDelta, kLeap, kZone},
      add};
}

Command dict_list_command() {
  return {"dict list",
          "--store DIR",
          "Show each partition's dictionaries, the newest first",
          "Examples:\n  arclog dict list --store dicts --dbid 267\n",
          {kStore, kVault, kSource, kDbid, kPsid, kPart, kDelta, kLeap, kZone, kJson},
          list};
}

Command dict_expand_command() {
  return {"dict expand",
          "--dictionary FILE DATA",
          "Expand up to 4 MiB of CMPSC-compressed bytes",
          "Examples:\n  arclog dict expand --dictionary CUSTOMER.edict row.cmp -o row.bin\n",
          {kDictionary, kOutput, kForce},
          expand};
}

Command dict_harvest_command() {
  return {
      "dict harvest",
      "--store DIR LOGS...",
      "Store the replaced dictionaries that archives carry",
      "offload does this for a vault.\n\nExamples:\n  arclog dict harvest --store dicts /archive\n",
      reading_options({kStore, kLayout}),
      harvest};
}

}  // namespace arclog::cli
