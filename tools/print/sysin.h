#pragma once

#include "tools/print/filter.h"

namespace arclog::print {

/// What to print.
struct Request {
  enum class Summary : u8 { no, too, only };

  reader::Selection selection;
  Criteria criteria;
  Summary summary = Summary::no;
  bool filtered_summary = false;  ///< It has only the units with a record that meets the criteria.
};

/// From DSN1LOGP's control statements, bare or in-stream in a job. A keyword that arclog cannot
/// honour is Fault::usage, with its line.
Request read_sysin(std::string_view text);

/// Up to `digits` hexadecimal digits, perhaps after 0x or in X'...'.
std::optional<u64> parse_hex(std::string_view text, size_t digits);

}  // namespace arclog::print
