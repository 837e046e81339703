#include "bsds/deck/job_input.h"

#include <algorithm>

namespace arclog::bsds {
namespace {

/// The value of a keyword among a JCL statement's operands.
std::string operand(std::string_view operands, std::string_view key) {
  for (const std::string_view part : split_at(operands, ',')) {
    if (const std::optional<std::string_view> value = after(part, key)) {
      return std::string(value->starts_with('\'') ? value->substr(1, value->size() - 2) : *value);
    }
  }
  return "";
}

class JobReader {
 public:
  explicit JobReader(Notes& notes) : notes_(notes) {}

  void read(const Line& line) {
    const bool statement = line.text.starts_with("//");
    if (in_stream_ && line.text.starts_with(delimiter_)) {
      in_stream_ = false;
    } else if (statement && !(in_stream_ && holds_jcl_)) {
      in_stream_ = false;
      read_statement(line);
    } else if (wanted_ && (in_stream_ ? dd_name_ == "SYSIN" : !line.text.starts_with("/*"))) {
      // Records with no DD statement before them are SYSIN too.
      steps_.back().push_back(line);
    }
  }

  std::vector<std::vector<Line>> finish() {
    end_step();
    return std::move(steps_);
  }

 private:
  void read_statement(const Line& line) {
    Words words;
    split(line.text.substr(0, 71), words);
    if (line.text.starts_with("//*") || words.size() < 2) {
      return;
    }
    if (operands_.ends_with(',') && words[0] == "//") {
      operands_ += words[1];
    } else {
      name_ = words[0].substr(2);
      operation_ = words[1];
      operands_ = words.size() > 2 ? words[2] : "";
    }
    if (upper_case(operation_) != operation_) {
      fail_at(line.number, "JCL takes upper case only");
    }
    if (!operands_.ends_with(',') && operation_ == "EXEC") {
      begin_step(line.number);
    } else if (!operands_.ends_with(',') && operation_ == "DD") {
      read_dd(line.number);
    }
  }

  void begin_step(size_t line) {
    end_step();
    const std::string program = operand(operands_, "PGM=");
    wanted_ = program == "DSNJU003" || program == "CSQJU003";
    step_line_ = line;
    has_second_ = program != "DSNJU003";
    steps_.emplace_back();
    if (program.empty()) {
      notes_.push_back(
          fmt::format("line {}: this step calls a procedure, so its input is left out", line));
    }
  }

  void end_step() {
    if (wanted_ && !has_second_) {
      notes_.push_back(
          fmt::format("line {}: this step has no SYSUT2. Db2 does not start if only "
                      "one of its two BSDSs is changed",
                      step_line_));
    }
  }

  void read_dd(size_t line) {
    dd_name_ = name_.empty() ? dd_name_ : name_;
    const std::string_view kind = split_at(operands_, ',')[0];
    in_stream_ = kind == "*" || kind == "DATA";
    holds_jcl_ = kind == "DATA";
    delimiter_ = operand(operands_, "DLM=");
    delimiter_ = delimiter_.empty() ? "/*" : delimiter_;
    has_second_ = has_second_ || dd_name_ == "SYSUT2";
    const std::string data_set = operand(operands_, "DSN=") + operand(operands_, "DSNAME=");
    if (wanted_ && !name_.empty() && dd_name_ == "SYSIN" && !in_stream_) {
      notes_.push_back(
          fmt::format("line {}: this SYSIN is not in the job, so its statements are "
                      "neither checked nor applied",
                      line));
    }
    if (wanted_ && dd_name_ == "SYSUT1" && !bsds_.empty() && bsds_ != data_set) {
      fail_at(line,
              fmt::format("the job changes both {} and {}. Apply each step to its own inventory",
                          bsds_, data_set));
    }
    bsds_ = wanted_ && dd_name_ == "SYSUT1" ? data_set : bsds_;
  }

  Notes& notes_;
  std::vector<std::vector<Line>> steps_{1};
  std::string name_;  ///< This and the next two are of the latest statement.
  std::string operation_;
  std::string operands_;
  bool wanted_ = true;  ///< Before any EXEC too, since a deck may come with its DD alone.
  bool has_second_ = true;
  size_t step_line_ = 0;
  std::string bsds_;
  std::string dd_name_;
  bool in_stream_ = false;
  bool holds_jcl_ = false;
  std::string delimiter_;
};

}  // namespace

std::vector<std::vector<Line>> control_records(std::string_view text, Notes& notes) {
  JobReader job(notes);
  for_each_line(text, [&](const Line& line) { job.read(line); });
  return job.finish();
}

}  // namespace arclog::bsds
