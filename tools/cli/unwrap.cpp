#include <nlohmann/json.hpp>

#include "codec/base/output_file.h"
#include "codec/reader/content.h"
#include "codec/reader/log_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/table.h"
#include "tools/cli/vault/options.h"

namespace arclog::cli {
namespace {

constexpr Option kDataSetOutput{"output", 'o', "OUT",
                                "write the data set here; - is standard output"};
constexpr Option kNumber{"file", 0, "N",
                         "the data set to write (default: the archive log, or the only one)"};

void list(const Content& content, const Arguments& arguments, Context& context) {
  Table table({">File", "Data set", "Volume", "Wrapper", ">Bytes", "Content"});
  auto json = nlohmann::ordered_json::array();
  for (const transfer::DataSet& set : content.data_sets()) {
    const transfer::Label& label = set.label;
    const bool is_log = looks_like_log(transfer::Unwrapped(content.original(), set));
    json.push_back({{"file", json.size() + 1},
                    {"name", label.name},
                    {"volume", label.volume},
                    {"wrapper", to_string(label.wrapper)},
                    {"size", set.size},
                    {"log", is_log},
                    {"part", label.part}});
    table.add({std::to_string(json.size()), label.name, label.volume,
               std::string(to_string(label.wrapper)), std::to_string(set.size),
               std::string(is_log ? "archive log" : "other") +
                   (label.part ? ", one volume of several" : "")});
  }
  print(context, arguments.has(kJson) ? json_text(json) : table.render());
}

void extract(Content& content, const InputFile& input, const Arguments& arguments,
             Context& context) {
  std::vector<transfer::DataSet> sets = content.data_sets();
  const std::optional<u64> number = arguments.number(kNumber, 1, sets.size());
  const bool by_number = number || sets.size() == 1;
  if (!by_number && content.unwrap() == nullptr) {
    throw Error(Fault::usage, fmt::format("it has {} and no archive log. Choose one with --file",
                                          counted(sets.size(), "data set")));
  }
  const transfer::Unwrapped chosen(content.original(),
                                   by_number ? sets[number.value_or(1) - 1] : transfer::DataSet{});
  OutputFile out =
      arguments.text(kDataSetOutput) == "-"
          ? OutputFile(context.files, context.output)
          : OutputFile(context.files, arguments.text(kDataSetOutput), arguments.has(kForce));
  if (out.is(input)) {
    throw Error(Fault::usage, "the output is the input itself");
  }
  RangeReader in(by_number ? chosen : content.log());
  copy(in, out);
  out.commit(&input);
}

int unwrap(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  const Path path = log_paths(arguments, context)[0];
  concerning(path, [&] {
    InputFile input(context.files, path);
    Content content(input.regular(), LogFile(input, path.filename(), {context.pool}).compressed(),
                    context.pool);
    if (!content.is_wrapper()) {
      const std::string mishap = content.mishap();
      throw Error(Fault::damaged,
                  mishap.empty()
                      ? "it is no XMIT file, no tape image and no archive with descriptor words"
                      : mishap);
    }
    arguments.has(kDataSetOutput) ? extract(content, input, arguments, context)
                                  : list(content, arguments, context);
  });
  return 0;
}

}  // namespace

Command unwrap_command() {
  return {
      "unwrap",
      "FILE",
      "List or take out the data sets in an XMIT file or a tape image",
      R"(FILE is a TSO XMIT file, an AWS or HET tape image, or an archive log with descriptor words, plain or
compressed. Other commands read the log in it as it is. This is for sending it back to the host.

Examples:
  arclog unwrap ARC017.het
  arclog unwrap ARC017.het -o DB2P.ARCHLOG1.A0004711
  arclog unwrap ARC017.het --file 1 -o DB2P.ARCHLOG1.B0004711
)",
      {kDataSetOutput, kNumber, kJson, kVault, kSource, kForce},
      unwrap};
}

}  // namespace arclog::cli
