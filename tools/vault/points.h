#pragma once

#include "tools/vault/contents.h"

// Points that users name, as positions in the vault's logs.
namespace arclog::vault {

/// WORD:DECIMAL, with the word in upper case.
std::pair<std::string, std::optional<u64>> split_point(const std::string& text);

/// As `bsds::parse_log_point`, and also an LSN such as 16/B374D848 or lsn:DECIMAL.
bsds::LogPoint parse_point(const std::string& text, bsds::Edge edge);

/// As `parse_point` reads it.
std::string format_point(const bsds::LogPoint& point);

/// A point in some of the logs: "[LOG=]POINT", where POINT may also be the name of a stored archive
/// or backup label.
struct Mark {
  /// An RBA that could be meant for more than one of `logs` is Fault::usage.
  static Mark parse(const std::string& text, const Contents& contents,
                    const std::vector<const Log*>& logs, bsds::Edge edge);

  /// A mistyped floor or hold would keep nothing. So this refuses an RBA past the end of its log,
  /// and a time or an LRSN that is both past the end of its logs and in the future.
  void require_reached(Time now) const;

  std::vector<const Log*> logs;
  bsds::LogPoint point;
};

/// A starting point that is to be kept, as the log and the point of a Hold. `log` may be empty for
/// all.
std::pair<std::string, std::string> lasting_point(const std::string& text, const std::string& log,
                                                  const Contents& contents, Time now);

/// A position from which on the log holds all that happened at or after `point`. An LRSN or a time
/// is resolved to whole archives. The chain must not be empty.
Rba position_from(const Log& log, const bsds::LogPoint& point);
/// Likewise, a position up to which it holds all that happened by then.
Rba position_to(const Log& log, const bsds::LogPoint& point);

/// Whether the log's clock begins after `point`, or ends before it.
bool starts_after(const Log& log, const bsds::LogPoint& point);
bool ends_before(const Log& log, const bsds::LogPoint& point);

}  // namespace arclog::vault
