#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "codec/reader/log_file.h"
#include "tools/cli/batch.h"
#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
void add_range(Json& json, const std::string& what, const std::optional<Range<T>>& range) {
  json["start_" + what] = range ? Json(to_string(range->first)) : Json();
  json["end_" + what] = range ? Json(to_string(range->last)) : Json();
}

Json describe(const FileInfo& info, const Operand& operand) {
  const container::Summary& summary = info.summary;
  const Path file = operand.name();
  const Path unnamed = info.compressed && file.extension() == kArchiveSuffix ? file.stem() : file;
  const bool wal = summary.stream.format == LogFormat::postgresql_wal;
  const Json member = summary.stream.member ? Json(*summary.stream.member) : Json();
  u64 unparsed = 0;
  for (const Range<u64>& flaw : summary.flaws) {
    unparsed += flaw.last - flaw.first + 1;
  }
  Json json{{"name", summary.name.empty() ? unnamed.string() : summary.name},
            {"path", operand.path.string()},
            {"format", to_string(summary.stream.format)},
            {"compressed", info.compressed},
            {"size", summary.size},
            {"stored_size", info.stored_size},
            {"records", summary.extent.records}};
  add_range(json, "rba", summary.extent.positions);
  add_range(json, "lrsn", summary.extent.lrsns);
  add_range(json, "time", summary.extent.times);
  json["member"] = is_db2z(summary.stream.format) ? member : Json();
  json["timeline"] = wal ? member : Json();
  if (const std::vector<Receiver>& all = summary.sequence.receivers; !all.empty()) {
    const Range<Rba> positions = summary.extent.positions.value_or(Range<Rba>{});
    json.update({{"start_receiver", all.front().name},
                 {"start_sequence", positions.first.low},
                 {"end_receiver", all.back().name},
                 {"end_sequence", positions.last.low}});
  }
  json["unparsed_size"] = unparsed;
  const transfer::Label label = summary.inner ? summary.inner->label : transfer::Label{};
  json["wrapper"] = summary.inner ? Json(to_string(label.wrapper)) : Json();
  json["dsname"] = label.name.empty() ? Json() : Json(label.name);
  json["volume"] = label.volume.empty() ? Json() : Json(label.volume);
  json["xxh128"] =
      info.compressed ? Json(fmt::format("{:02x}", fmt::join(summary.digest, ""))) : Json();
  return json;
}

std::string render(const Json& file) {
  std::string text = printable(file["path"].get<std::string>()) + "\n";
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:10}{}\n", label, printable(value));
  };
  const auto size = file["size"].get<u64>();
  const auto stored = file["stored_size"].get<u64>();
  line("name", file["name"]);
  line("format", file["format"]);
  line("size", fmt::format("{} ({} bytes)", human_size(size), size));
  if (file["compressed"].get<bool>()) {
    line("stored", fmt::format("{} ({} bytes, {:.2f}x)", human_size(stored), stored,
                               static_cast<double>(size) / static_cast<double>(stored)));
  }
  for (const char* key : {"wrapper", "dsname", "volume"}) {
    if (!file[key].is_null()) {
      line(key, file[key]);
    }
  }
  for (const char* key : {"records", "member", "timeline"}) {
    if (!file[key].is_null() && file[key] != 0) {
      line(key, file[key].dump());
    }
  }
  for (const auto& [label, key] : {std::pair{"RBA", "rba"}, {"LRSN", "lrsn"}, {"time", "time"}}) {
    if (const Json& start = file[std::string("start_") + key]; !start.is_null()) {
      line(label,
           start.get<std::string>() + " to " + file[std::string("end_") + key].get<std::string>());
    }
  }
  if (file.contains("start_receiver")) {
    line("entries",
         fmt::format("{}:{} to {}:{}", file["start_receiver"].get<std::string>(),
                     file["start_sequence"].dump(), file["end_receiver"].get<std::string>(),
                     file["end_sequence"].dump()));
  }
  if (const auto unparsed = file["unparsed_size"].get<u64>(); unparsed != 0) {
    line("unparsed", fmt::format("{} bytes are not a valid part of this log", unparsed));
  }
  return text;
}

int info(const Arguments& arguments, Context& context) {
  Json files = Json::array();
  const int code = for_each_file(
      find_logs(log_paths(arguments, context)), {arguments.threads()}, context,
      [&](const FileJob& job) -> Epilogue {
        LogFile file(job.input, job.operand.name(), job.workers);
        if (job.operand.from_folder && !file.recognised()) {
          return {};
        }
        return [&, described = describe(file.describe(), job.operand)] {
          if (!arguments.has(kJson)) {
            print(context, fmt::format("{}{}", files.empty() ? "" : "\n", render(described)));
          }
          files.push_back(described);
        };
      });
  if (arguments.has(kJson)) {
    print_json(context, files);
  }
  if (code == 0 && files.empty()) {
    throw Error(Fault::absent, "found no log and no .arcz file");
  }
  return code;
}

}  // namespace

Command info_command() {
  return {
      "info",
      "LOGS...",
      "Show each file's format, sizes, record count and ranges",
      R"(LOGS are .arcz files, plain logs and folders of them. Of an .arcz file only the summary is
read. A value that the log does not prove is left out, or is null in JSON.

Examples:
  arclog info DB2P.ARCHLOG1.A0004711
  arclog info --json /archive | jq -r '.[] | [.name, .start_rba, .end_rba] | @tsv'
)",
      {kJson, kVault, kSource, kThreads},
      info};
}

}  // namespace arclog::cli
