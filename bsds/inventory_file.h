#pragma once

#include "bsds/inventory.h"
#include "bsds/text.h"
#include "codec/base/file_lock.h"
#include "codec/base/input_file.h"

// Inventories in files. Errors name the file.
namespace arclog::bsds {

/// From the bytes of a saved inventory or of a listing. `form` applies to a listing.
Inventory parse_bsds(std::string bytes, const TextForm& form);

/// Writes a new file. With `replace` it waits for the editors of an old one.
void save_inventory(FileSystem& files, const Path& path, const Inventory& inventory, bool replace);

/// A saved inventory that no other arclog changes while this lives.
class InventoryEdit {
 public:
  InventoryEdit(FileSystem& files, const Path& path);

  [[nodiscard]] Inventory& inventory() { return inventory_; }
  /// Replaces the file at one stroke. Call it once at most.
  void commit();

 private:
  FileSystem& files_;
  Path path_;  ///< With links followed, so that the file is replaced and not a link to it.
  FileLock lock_;
  InputFile file_;
  Inventory inventory_;
};

}  // namespace arclog::bsds
