#include "bsds/inventory_file.h"

#include "bsds/inventory_json.h"
#include "bsds/listing/listing.h"
#include "codec/base/output_file.h"

namespace arclog::bsds {
namespace {

bool is_json(std::string_view bytes) {
  return trim(after(bytes, "\uFEFF").value_or(bytes)).starts_with('{');
}

Path resolved(const Path& path) {
  std::error_code problem;
  const Path target = std::filesystem::canonical(path, problem);
  return problem ? path : target;
}

FileLock lock(FileSystem& files, const Path& path) {
  return concerning(path, [&] { return FileLock(files, path, FileLock::Mode::exclusive); });
}

}  // namespace

Inventory parse_bsds(std::string bytes, const TextForm& form) {
  return is_json(bytes) ? parse_inventory(bytes) : read_listing(decode(std::move(bytes), form));
}

void save_inventory(FileSystem& files, const Path& path, const Inventory& inventory, bool replace) {
  const bool replaces = replace && std::filesystem::is_regular_file(path);
  OutputFile out(files, replaces ? resolved(path) : path, replace);
  out.write(bytes_of(serialise(inventory)));
  if (replaces) {
    const FileLock held = lock(files, path);
    out.commit_in_place_of(InputFile(files, path));
  } else {
    out.commit(nullptr);
  }
}

InventoryEdit::InventoryEdit(FileSystem& files, const Path& path)
    : files_(files), path_(resolved(path)), lock_(lock(files, path_)), file_(files, path_) {
  inventory_ = concerning(path, [&] {
    const std::string bytes = file_.read_all(kMaxTextSize);
    if (!is_json(bytes)) {
      throw Error(Fault::usage,
                  "only a saved inventory can be changed. Make one with 'arclog bsds import'");
    }
    return parse_inventory(bytes);
  });
}

void InventoryEdit::commit() {
  OutputFile out(files_, path_, true);
  out.write(bytes_of(serialise(inventory_)));
  out.commit_in_place_of(file_);
}

}  // namespace arclog::bsds
