#pragma once

#include "codec/base/output_file.h"
#include "tools/cli/log/reading.h"
#include "tools/print/text_out.h"
#include "tools/recovery/selection.h"
#include "tools/recovery/sql_dialect.h"

// What the commands on row changes share.
namespace arclog::cli {

inline constexpr Option kTables{"catalog", 0, "FILE", "the tables' definitions, as a CSV export"};
inline constexpr Option kDictionaries{"dictionaries", 0, "DIR",
                                      "the dictionary store (default: that of --vault)"};
inline constexpr Option kSchema{"schema", 0, "NAME",
                                "the schema of all tables in the target; '' for none"};
inline constexpr Option kKeepCase{"keep-case", 0, "",
                                  "do not fold upper-case names for PostgreSQL"};
inline constexpr Option kTable{"table", 0, "NAME", "only this table: NAME or SCHEMA.NAME"};
inline constexpr Option kOperation{"op", 0, "OP", "only insert, update, delete or truncate"};
inline constexpr Option kOutput{"output", 'o', "FILE", "write to this file"};
inline constexpr Option kSkipUndecodable{
    "skip-undecodable", 0, "", "go on past changes that cannot be decoded, and exit with 1"};

/// With the catalog, the filters and the options of `reading_options`.
std::vector<Option> mining_options(std::vector<Option> own);

/// Empty for none.
Path dictionary_store(const Arguments& arguments, Context& context);
recovery::SqlOptions sql_names(const Arguments& arguments, recovery::Dialect dialect);
rows::Catalog read_catalog(const Arguments& arguments, Reading& reading, Context& context);
recovery::ChangeFilter read_filter(const Arguments& arguments, Reading& reading);

class Mining {
 public:
  Mining(const Arguments& arguments, Context& context);

  [[nodiscard]] print::Clock& clock() { return reading_.clock(); }
  /// To -o or standard output.
  [[nodiscard]] print::TextOut& out() { return out_; }

  /// Unless `to_the_end` is set, reading stops where the range does.
  const recovery::Selector& run(recovery::Consumer& consumer, bool to_the_end);
  /// After `run`: whether the log had a gap or damage.
  [[nodiscard]] bool interrupted() { return reading_.finish() != 0; }
  /// After `run`: where each log ends, and the units that it cuts, in words.
  [[nodiscard]] std::vector<std::string> ends();
  [[nodiscard]] std::vector<std::string> edges() const;

  /// After `run`: the signs that a member's changes are missing, in words.
  [[nodiscard]] std::vector<std::string> laggards();

  /// Publishes the output, tells of all that was less than whole, and returns the exit code.
  int finish();

 private:
  const Arguments& arguments_;
  Context& context_;
  Reading reading_;
  rows::BodyLayout layout_;
  rows::Catalog catalog_;
  rows::DictionaryStore store_;
  recovery::ChangeFilter filter_;
  OutputFile file_;
  print::TextOut out_{file_};
  std::unique_ptr<recovery::Selector> selector_;
  rows::StreamEnd end_;
};

}  // namespace arclog::cli
