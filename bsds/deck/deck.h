#pragma once

#include "bsds/inventory.h"

// DSNJU003 change log inventory statements, as text and as data.
namespace arclog::bsds {

/// Remarks for the user that do not stop a job.
using Notes = std::vector<std::string>;

struct Parameter {
  std::string keyword;
  std::optional<std::string> value;
};

struct Statement {
  std::string operation;
  std::vector<Parameter> parameters;
  size_t line = 0;  ///< Where it starts, if it was read from a file.

  Statement& with(std::string keyword, std::optional<std::string> value = std::nullopt) {
    parameters.push_back({std::move(keyword), std::move(value)});
    return *this;
  }
};

using Deck = std::vector<Statement>;

/// The statements of a bare deck, or those in-stream in a job's DSNJU003 steps. A broken coding
/// rule is Fault::damaged. Passwords are replaced by kHiddenPassword.
Deck read_deck(std::string_view text, Notes& notes);

/// Within column 71. A deck that sets a password cannot be written, and is Fault::usage.
std::string write_deck(const Deck& deck);

Statement delete_log(const DataSetName& name);
/// With values as wide as the listing of `bsds` has them.
Statement new_archive(const LogEntry& entry, unsigned copy, const Bsds& bsds);

}  // namespace arclog::bsds
