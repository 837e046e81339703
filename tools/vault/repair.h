#pragma once

#include "tools/vault/contents.h"

namespace arclog::vault {

/// A plain or compressed file that may be a copy of a damaged one.
struct Donor {
  Path path;
  bool vouched = false;  ///< It is taken even where nothing is left to compare it with.
};

struct Loss {
  u64 first = 0;
  std::optional<u64> last;  ///< Nothing, if the original's size is lost too.
  std::optional<Rba> first_rba;
  std::optional<Rba> last_rba;
};

struct Repair {
  enum class Outcome : u8 { sound, parity_written, from_parity, from_itself, from_copy, salvaged };

  Outcome outcome = Outcome::sound;
  Path donor;
  Path kept;     ///< The damaged file, where no stored hash could prove the repair.
  Path salvage;  ///< The original with zeros for what is lost, if any of it is left.
  std::vector<Loss> losses;
  bool end_proved = true;  ///< Whether anything shows that the copy was not cut short.
};

struct RepairJob {
  Path path;
  std::vector<Donor> donors;
  unsigned parity = 0;  ///< What to add where there is none.
  Path salvage_folder;  ///< Empty for one in the hidden folder beside the file.
  /// What its neighbours leave for it. It serves where the file no longer shows its own RBAs.
  std::optional<Rba> start;
  std::optional<Rba> end;
};

/// The other copies of a vault's file, and its place in the log.
void find_help(const Contents& contents, RepairJob& job);

/// Whether the file, and its parity if it has or should have any, need nothing.
bool is_sound(FileSystem& files, const RepairJob& job, const Workers& workers);

/// Replaces the file only by one that gives the whole original. Otherwise it stays as it is.
Repair repair(FileSystem& files, const RepairJob& job, const Workers& workers);

}  // namespace arclog::vault
