#pragma once

#include "tools/remote/targets.h"
#include "tools/vault/contents.h"

// What targets lack, by the vault's receipts.
namespace arclog::remote {

struct Backlog {
  Contact contact;
  u64 files = 0;
  u64 bytes = 0;
  std::string oldest;
  std::chrono::seconds age{};    ///< Since that file was written.
  std::optional<Time> log_time;  ///< Of the earliest record that is not shipped.
  /// In stored bits a second, over the last week of log and in its busiest hour.
  std::optional<double> mean_rate;
  std::optional<double> peak_rate;
};

Backlog backlog_of(const vault::Vault& vault, const vault::Contents& contents, const Target& target,
                   Time now);

/// Of the named targets or, if there is none, of those that were shipped to.
std::vector<Backlog> backlogs(const vault::Vault& vault, const vault::Contents& contents, Time now);

/// For `Retention`. It looks at each active remote, and one that does not answer lacks everything.
std::map<std::string, std::set<const vault::Stored*>> unshipped(const vault::Vault& vault,
                                                                const vault::Contents& contents,
                                                                std::vector<Error>& failures);

/// Lets `ship --delete` remove these from the targets that have them.
void note_expired(const vault::Vault& vault, const vault::Track& files);

}  // namespace arclog::remote
