#pragma once

#include <fmt/format.h>

#include "tests/support/site_fixture.h"
#include "tests/support/wal_writer.h"

namespace arclog::test {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Runs commands on a new vault, V.
class VaultTest : public SiteTest {
 protected:
  static constexpr u32 kSegment = 64 * kKiB;

  void SetUp() override {
    SiteTest::SetUp();
    vault(0, {"init"});
  }

  static Words on_vault(Words words) {
    words.insert(words.end(), {"--vault", "V"});
    return words;
  }
  Outcome vault(int code, const Words& words) { return expect(code, on_vault(words)); }
  json vault_report(int code, const Words& words) { return report(code, on_vault(words)); }

  /// Writes segments of one log, from number `first` on, and returns their names.
  static Words write_wal(u32 first, u32 count, WalOptions options = {.timeline = 1}) {
    options.size = size_t{count} * kSegment;
    options.segment_size = kSegment;
    options.start = u64{first} * kSegment;
    const Buffer bytes = wal_log(options).bytes;
    Words names;
    for (u32 at = 0; at < count; ++at) {
      names.push_back(segment(options.timeline, first + at));
      write_file(names.back(), Bytes(bytes).subspan(size_t{at} * kSegment, kSegment));
    }
    return names;
  }
  static std::string segment(u32 timeline, u32 number) {
    return fmt::format("{:08X}{:016X}", timeline, number);
  }

  Outcome offload(Words names) {
    names.insert(names.begin(), "offload");
    return vault(0, names);
  }

  /// Stores every archive in these copies.
  void offload_all(const Subsystem& system, unsigned copies = 1) {
    Words names;
    for (unsigned copy = 1; copy <= copies; ++copy) {
      for (size_t at = 0; at < system.archives.size(); ++at) {
        write_file(names.emplace_back(system.dsname(at, copy)), system.archives[at].bytes);
      }
    }
    offload(names);
  }

  static Path stored(const std::string& name) { return "V/" + name + ".arcz"; }

  static std::set<std::string> stored_names() {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator("V")) {
      if (entry.path().extension() == ".arcz") {
        names.insert(entry.path().stem());
      }
    }
    return names;
  }

  Buffer restored(const std::string& name) {
    const std::string bytes = vault(0, {"restore", name, "-"}).output;
    return {bytes.begin(), bytes.end()};
  }

  static void spoil(const Path& path, size_t offset, size_t size = 1) {
    Buffer bytes = read_file(path);
    for (size_t at = offset; at < std::min(offset + size, bytes.size()); ++at) {
      bytes[at] ^= 0x55;
    }
    write_file(path, bytes);
  }
};

}  // namespace arclog::test
