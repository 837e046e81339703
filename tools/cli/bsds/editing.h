#pragma once

#include "bsds/inventory_file.h"
#include "bsds/recovery/target.h"
#include "tools/cli/bsds/inputs.h"

namespace arclog::cli {

inline constexpr Option kDeck{"deck", 0, "FILE", "write the DSNJU003 statements for the host"};
inline constexpr Option kJcl{"jcl", 0, "FILE", "write a job for the host"};
inline constexpr Option kDryRun{"dry-run", 'n', "",
                                "check it all, but leave the inventory as it is"};

/// With the options that every edit has.
std::vector<Option> edit_options(std::vector<Option> own);

/// One command's change to the inventory that its first operand names. It is made by running
/// statements, so the host's BSDS can be changed in just the same way.
class Edit {
 public:
  /// With --dry-run, a listing will do. Otherwise this waits for other editors.
  Edit(const Arguments& arguments, Context& context);

  [[nodiscard]] bsds::Inventory& inventory() { return locked_ ? locked_->inventory() : copy_; }
  /// The map that --member names, or the only one.
  [[nodiscard]] bsds::Bsds& map();
  [[nodiscard]] const bsds::Site& site() const { return site_; }
  [[nodiscard]] bsds::Notes& notes() { return notes_; }
  [[nodiscard]] bsds::Target target(const bsds::Bsds& map);

  /// Applies the deck, writes what was asked for, and saves the result. `job` replaces the one that
  /// runs the deck on the subsystem's own BSDSs.
  void finish(bsds::Bsds& map, const bsds::Deck& deck, const std::optional<std::string>& job = {});

 private:
  const Arguments& arguments_;
  Context& context_;
  bsds::Site site_;
  std::optional<bsds::InventoryEdit> locked_;
  bsds::Inventory copy_;
  bsds::Notes notes_;
};

}  // namespace arclog::cli
