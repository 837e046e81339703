#include "tools/vault/vault.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "codec/base/version.h"
#include "codec/container/parity.h"
#include "codec/reader/log_file.h"

namespace arclog::vault {
namespace {

constexpr unsigned kVersion = 1;
constexpr size_t kLongestName = 230;

Settings read_marker(FileSystem& files, const Path& root) {
  const std::optional<std::string> text = read_note(files, root / kMarker);
  if (!text) {
    throw Error(Fault::io,
                fmt::format("{} is no vault: it has no {}. Check that its disk is mounted, or make "
                            "a new vault with 'arclog init'",
                            root.string(), kMarker));
  }
  const nlohmann::json marker = nlohmann::json::parse(*text, nullptr, false);
  const auto number = [&](const char* key) {
    return marker.contains(key) && marker[key].is_number_unsigned() ? marker[key].get<u64>() : 0;
  };
  if (number("arclog_vault") == 0 || number("parity") > container::ParityHeader::kMostPercent) {
    throw Error(Fault::damaged,
                (root / kMarker).string() +
                    ": it is damaged. Remove it and run 'arclog init', which keeps the archives");
  }
  require_version("the vault " + root.string(), number("arclog_vault"), kVersion);
  return {static_cast<unsigned>(number("parity"))};
}

}  // namespace

bool Vault::create(FileSystem& files, const Path& root, const std::optional<Settings>& settings) {
  make_folders(files, root);
  const nlohmann::json marker{{"arclog_vault", kVersion},
                              {"parity", settings.value_or(Settings{}).parity}};
  if (write_note(files, root / kMarker, marker.dump() + "\n", false)) {
    return true;
  }
  read_marker(files, root);
  if (settings) {
    write_note(files, root / kMarker, marker.dump() + "\n", true);
  }
  return false;
}

Vault::Vault(FileSystem& files, Path root, std::string source)
    : files_(files),
      root_(std::move(root)),
      source_(std::move(source)),
      settings_(read_marker(files, root_)) {
  if (!source_.empty()) {
    require_name(source_, "a source");
  }
}

Path Vault::path_of(std::string_view name) const {
  require_name(name, "a stored file");
  return folder() / fmt::format("{}{}", name, kArchiveSuffix);
}

void Vault::require_mounted() const {
  read_marker(files_, root_);
  if (!present(folder())) {
    throw Error(Fault::io, fmt::format("the vault {} has no source '{}'", root_.string(), source_));
  }
}

void Vault::prepare() const {
  read_marker(files_, root_);
  if (!source_.empty()) {
    make_subfolder(files_, folder());
    // Whoever made the folder may have died before it was durable.
    sync_folder(files_, root_);
  }
}

std::unique_ptr<FileLock> Vault::lock() const {
  const Path path = own_folder(files_, root_) / "lock";
  write_note(files_, path, "", false, Durability::cached);
  return std::make_unique<FileLock>(files_, path, FileLock::Mode::exclusive);
}

void require_name(std::string_view name, std::string_view what) {
  if (name.empty() || name.size() > kLongestName || name[0] == '.' ||
      std::ranges::any_of(name, [](u8 c) { return c == '/' || c < ' ' || c == 0x7F; })) {
    throw Error(Fault::usage,
                fmt::format("'{}' cannot be the name of {}: that has 1 to {} bytes, no slash or "
                            "control character, and no dot at its start",
                            name, what, kLongestName));
  }
}

Path own_folder(FileSystem& files, const Path& folder, std::string_view inner) {
  const Path own = make_subfolder(files, folder / kOwnFolder);
  return inner.empty() ? own : make_subfolder(files, own / inner);
}

std::optional<std::string> read_note(FileSystem& files, const Path& path) {
  try {
    return concerning(path, [&] { return InputFile(files, path).read_all(kMiB); });
  } catch (const Error& error) {
    if (error.fault() != Fault::absent) {
      throw;
    }
    return std::nullopt;
  }
}

bool write_note(FileSystem& files, const Path& path, std::string_view text, bool replace,
                Durability durability) {
  try {
    OutputFile out(files, path, replace, durability);
    out.write(bytes_of(text));
    out.commit_shared();
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::conflict || replace) {
      throw;
    }
    return false;
  }
}

}  // namespace arclog::vault
