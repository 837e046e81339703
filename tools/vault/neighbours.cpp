#include "tools/vault/neighbours.h"

#include <fcntl.h>

#include "bsds/proofs.h"
#include "bsds/text.h"
#include "codec/framing/luw/names.h"

namespace arclog::vault {
namespace {

/// How much of a folder is searched when a note is missing.
constexpr size_t kMostListed = 2000;
constexpr size_t kMostRead = 16;

/// A stored archive of the same series: with `before`, the one whose name comes last before this
/// one's, if the folder is small enough to tell.
std::optional<Stored> search(const Vault& vault, const Stored& file, bool before,
                             WorkspacePool& pool) {
  std::vector<std::string> names = list_folder(vault.files(), vault.folder(), kMostListed);
  if (before && names.size() >= kMostListed) {
    return std::nullopt;
  }
  const std::string start = file.series.prefix.substr(0, file.series.prefix.find('*'));
  std::erase_if(names, [&](const std::string& name) {
    return !name.ends_with(kArchiveSuffix) ||
           (file.series.family == Family::db2z ? !upper_case(name).starts_with(upper_case(start))
                                               : file.series.family == Family::wal &&
                                                     !wal::SegmentName::parse(name.substr(
                                                         0, name.size() - kArchiveSuffix.size())));
  });
  std::ranges::sort(names, std::greater());
  size_t read = 0;
  for (const std::string& name : names) {
    if (Stored named(vault.folder() / name, vault.source(), {});
        (before && named.name >= file.name) || named.companion()) {
      continue;
    }
    Stored other = Stored::read(vault.files(), vault.folder() / name, vault.source(), pool);
    if (other.placed() && other.series == file.series) {
      return other;
    }
    if (++read == kMostRead) {
      break;
    }
  }
  return std::nullopt;
}

/// What the archive just before is called, if names say so.
std::optional<std::string> name_before(const Stored& file) {
  if (const u32 size = file.summary.stream.segment_size; size != 0) {
    return wal::SegmentName::at(file.track, file.rbas().first - 1, size).text();
  }
  std::string name = file.name.substr(0, file.name.find('~'));
  for (size_t at = name.find_last_of("0123456789"); at < name.size() && bsds::is_digit(name[at]);
       --at) {
    if (name[at] != '0') {
      --name[at];
      return name + file.name.substr(name.size());
    }
    name[at] = '9';
  }
  return std::nullopt;
}

std::pair<u32, Rba> order(const Stored& file) {
  return {file.series.family == Family::wal ? file.track : 0, file.rbas().last};
}

/// In place, since replacing a file takes as long as compressing a segment on some disks. A torn
/// note names no stored file, and so counts as lost.
void write_newest(const Vault& vault, const Path& note, const std::string& name) {
  const std::string text = fmt::format("{:256}\n", name + "/");
  const Descriptor file(vault.files(), vault.files().open(note, O_WRONLY | O_NOFOLLOW, 0));
  if (file.number() >= 0) {
    OutputFile(vault.files(), file.number()).write(bytes_of(text));
  } else {
    own_folder(vault.files(), vault.folder());
    write_note(vault.files(), note, text, true, Durability::cached);
  }
}

std::string misfit(const Stored& before, const Stored& file) {
  if (states_positions(file.series.family)) {
    // The file before it in its own chain may have another suffix.
    if (before.summary.stream.member != file.summary.stream.member ||
        luw::StoredName(before.name).chain != luw::StoredName(file.name).chain) {
      return "";
    }
    std::array pair{before, file};
    const RbaSet gaps = link_stored(std::array{pair.data(), &pair[1]});
    return gaps.empty() ? ""
                        : fmt::format("there is a gap between {} and it: the vault lacks RBA {}",
                                      before.name, to_string(gaps.ranges()[0]));
  }
  const Rba next = before.rbas().last + 1;
  if (next < file.rbas().first) {
    const Range<Rba> gap{next, file.rbas().first - 1};
    return fmt::format("there is a gap between {} and it: the vault lacks {}", before.name,
                       describe_range(gap, file.track, file.summary.stream.segment_size));
  }
  const std::string seam = file.series.family == Family::db2z && next == file.rbas().first
                               ? bsds::broken_seam(before.as_db2z(), file.as_db2z())
                               : "";
  return seam.empty() ? "" : fmt::format("it does not go on from {}: {}", before.name, seam);
}

}  // namespace

void require_same_cluster(const Vault& vault, const Stored& file, WorkspacePool& pool) {
  const u64 system = file.summary.stream.system;
  if (system == 0 || file.series.family != Family::wal) {
    return;
  }
  const auto as_note = [](u64 id) { return fmt::format("{}\n", id); };
  const Path path = vault.folder() / kOwnFolder / "cluster";
  std::optional<std::string> bound = read_note(vault.files(), path);
  if (!bound) {
    const std::optional<Stored> other = search(vault, file, false, pool);
    const u64 known = other ? other->summary.stream.system : 0;
    if (known != 0 && known != system) {
      bound = as_note(known);
    } else {
      own_folder(vault.files(), vault.folder());
      write_note(vault.files(), path, as_note(system), false);
      bound = read_note(vault.files(), path);
    }
  }
  if (bound != as_note(system)) {
    throw Error(Fault::conflict,
                fmt::format("it is WAL of the cluster {}, and {} holds that of {}. Give each "
                            "cluster a --source or a vault of its own",
                            system, vault.folder().string(), bsds::trim(bound.value_or(""))));
  }
}

Fit note_arrival(const Vault& vault, const Stored& file, WorkspacePool& pool) {
  if (!file.placed()) {
    return {};
  }
  const auto of_series = [&](const std::optional<std::string>& name) -> std::optional<Stored> {
    if (!name) {
      return std::nullopt;
    }
    Stored other = Stored::read(vault.files(), (vault.folder() / *name) += kArchiveSuffix,
                                vault.source(), pool);
    return other.placed() && other.series == file.series ? std::optional(std::move(other))
                                                         : std::nullopt;
  };
  const Path note =
      vault.folder() / kOwnFolder /
      fmt::format("newest-{:016x}", checksum(bytes_of(file.series.prefix), file.series.member));
  std::optional<Stored> before = of_series(name_before(file));
  std::optional<std::string> newest_name = read_note(vault.files(), note);
  if (newest_name) {
    newest_name->erase(std::ranges::find(*newest_name, '/'), newest_name->end());
  }
  const std::optional<Stored> newest =
      before && before->name == newest_name ? before : of_series(newest_name);
  const bool leads = !newest || order(*newest) < order(file);
  if (!before && newest && leads) {
    before = newest;
  } else if (!before && (!newest || newest->name != file.name)) {
    before = search(vault, file, true, pool);
  }
  if (leads) {
    write_newest(vault, note, file.name);
  }
  std::string problem = before ? misfit(*before, file) : "";
  return {std::move(before), std::move(problem)};
}

}  // namespace arclog::vault
