#include "tools/remote/rclone.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "bsds/text.h"
#include "codec/base/error.h"
#include "tools/remote/process.h"

namespace arclog::remote {
namespace {

constexpr int kFolderNotFound = 3;
/// For more files than this, listing their folder is quicker than asking for each.
constexpr size_t kMostAskedFor = 100;

/// Its first error is the cause, and its last line the sum.
std::string cause_in(const std::string& errors) {
  constexpr size_t kTimeSize = 20;
  constexpr size_t kLongest = 400;
  std::string_view found;
  for (const std::string_view line : bsds::split_at(errors, '\n')) {
    found = line.empty() || found.contains(" ERROR ") ? found : line;
  }
  found.remove_prefix(found.size() > kTimeSize && found[4] == '/' ? kTimeSize : 0);
  found.remove_prefix(found.starts_with("ERROR : ") ? found.find_first_not_of(" :", 5) : 0);
  return std::string(found.substr(0, kLongest));
}

}  // namespace

std::string Rclone::run(const Call& call) const {
  Names words{"rclone",           call.words.at(0),      "--ask-password=false",
              "--progress=false", "--interactive=false", "--max-depth=-1"};
  if (call.files) {
    words.emplace_back("--files-from-raw=-");
  }
  if (call.files && call.files->size() <= kMostAskedFor) {
    words.emplace_back("--no-traverse");
  }
  Names operands{"--"};
  for (const std::string& word : std::span(call.words).subspan(1)) {
    (word.starts_with("--") ? words : operands).push_back(word);
  }
  words.append_range(operands);
  // The caller tries again, and a dead target should show soon.
  Names settings{"RCLONE_RETRIES=1", "RCLONE_LOW_LEVEL_RETRIES=3", "RCLONE_CONTIMEOUT=20s",
                 "RCLONE_TIMEOUT=2m"};
  settings.append_range(call.settings);
  Finished finished = run_program(
      words, settings, call.files ? fmt::format("{}\n", fmt::join(*call.files, "\n")) : "");
  if (finished.code == kFolderNotFound && call.may_be_absent &&
      !finished.output.contains("\"Path\"")) {
    return "";
  }
  if (finished.code != 0) {
    throw Error(Fault::io, fmt::format("rclone {} ended with {}: {}", words[1], finished.code,
                                       cause_in(address_.scrub(std::move(finished.errors)))));
  }
  return std::move(finished.output);
}

Listing Rclone::list(const std::optional<Names>& names) const {
  // An object store would otherwise be asked for each file's time.
  const std::string text = run({{"lsjson", "--recursive", "--files-only", "--no-mimetype",
                                 "--use-server-modtime", address_.at()},
                                names,
                                true});
  Listing listing;
  try {
    const nlohmann::json files = nlohmann::json::parse(text.empty() ? "[]" : text);
    for (const nlohmann::json& file : files) {
      listing[file.at("Path").get<std::string>()] = {
          static_cast<u64>(std::max<i64>(file.at("Size").get<i64>(), 0)),
          file.at("ModTime").get<std::string>()};
    }
  } catch (const nlohmann::json::exception&) {
    throw Error(Fault::io, "rclone lsjson gave no listing");
  }
  return listing;
}

}  // namespace arclog::remote
