#include "tests/fuzz/targets.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "bsds/console.h"
#include "bsds/deck/editor.h"
#include "bsds/inventory_file.h"
#include "bsds/inventory_json.h"
#include "bsds/listcat.h"
#include "bsds/listing/listing.h"
#include "bsds/site.h"
#include "codec/base/checksum.h"
#include "codec/base/output_file.h"
#include "codec/container/parity.h"
#include "codec/container/remains.h"
#include "codec/rows/change_stream.h"
#include "codec/transfer/wrapper.h"
#include "tests/support/memory.h"

namespace arclog::test {
namespace {

std::string text_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

void insist(bool holds, const char* promise) {
  if (!holds) {
    throw std::logic_error(promise);
  }
}

/// Any input comes back exactly.
void round_trip(Bytes input) {
  const auto codec = input.size() % 8 == 1 ? container::Codec::max : container::Codec::record;
  Buffer back;
  insist(!fault_of([&] {
    back = decompressed(compressed(input, {.codec = codec, .block_log = 16}));
  }) && same_bytes(back, input),
         "the input did not come back");
}

/// Each frame is sealed anew, so that its decoder is reached.
void archive(Bytes input) {
  using container::FrameHeader;
  Buffer file(input.begin(), input.end());
  fault_of([&] {
    for (size_t at = container::FileHeader::kSize; at + FrameHeader::kSize <= file.size();) {
      const FrameHeader header = FrameHeader::parse(Bytes(file).subspan(at), 16 * kMiB);
      const size_t size = FrameHeader::kSize + header.stored_size;
      require(size <= file.size() - at, "cut");
      header.seal(MutableBytes(file).subspan(std::exchange(at, at + size), size));
    }
  });
  fault_of([&] { decompressed(file); });
  const MemoryRanges ranges(file);
  fault_of([&] { container::Remains(ranges, true, workers().pool); });
}

/// The input is an archive and its parity, whose last header is sealed anew.
void parity(Bytes input) {
  using container::ParityHeader;
  if (input.size() < ParityHeader::kSize) {
    return;
  }
  Buffer bytes(input.begin(), input.end());
  const MutableBytes last = MutableBytes(bytes).last(ParityHeader::kSize);
  const size_t sum = last.size() - sizeof(u64);
  store_little<u64>(&last[sum], checksum(last.first(sum)));
  fault_of([&] {
    const MemoryRanges all(bytes);
    if (const std::optional<ParityHeader> header = ParityHeader::find(all)) {
      const MemoryRanges spare(
          Bytes(bytes).subspan(std::min<u64>(header->stored_size, bytes.size())));
      const container::MendedRanges mended(all, spare, *header);
      RangeReader in(mended, 0, kMiB);
      NullSink out;
      copy(in, out);
    }
  });
}

void summary(Bytes input) {
  fault_of([&] {
    const container::Summary parsed = container::parse_summary(input);
    for (const Buffer& layout : parsed.layouts) {
      load_framing(layout, 0);
    }
    reader::Volume volume;
    reader::place(parsed, volume);
  });
}

void wrapper(Bytes input) {
  const MemoryRanges ranges(input);
  fault_of([&] {
    for (const transfer::DataSet& data_set :
         transfer::list_data_sets(ranges, transfer::wrapper_of(input))) {
      const transfer::Unwrapped inside(ranges, data_set);
      RangeReader in(inside, 0, 4 * kMiB);
      NullSink out;
      copy(in, out);
    }
  });
}

class Ignorer final : public rows::ChangeSink {
  bool begin(const rows::Commit& /*commit*/) override { return true; }
  void change(const rows::Commit& /*commit*/, const rows::Change& /*change*/) override {}
  void hazard(const rows::Commit& /*commit*/, const rows::Hazard& /*hazard*/) override {}
  void undecodable(const rows::Commit& /*commit*/, const rows::Table* /*table*/, Rba /*position*/,
                   const std::string& /*cause*/) override {}
};

rows::Catalog catalog_of(std::string_view csv, Family family) {
  return {csv,
          family,
          {[](const std::string&, bool, bool) { return rows::Table::Point(); },
           [](const std::string&) { return std::optional<Time>(); }}};
}

/// The input is a catalog, a zero byte and a log.
void row_changes(Bytes input) {
  const Bytes csv(input.begin(), std::ranges::find(input, 0));
  FileSystem files;
  const Descriptor log(files, memfd_create("log", 0));
  OutputFile(files, log.number()).write(input.subspan(std::min(input.size(), csv.size() + 1)));
  fault_of([&] {
    const reader::Found found = reader::find_volumes(
        files, std::array{fmt::format("/proc/self/fd/{}", log.number())}, workers());
    const reader::Logs logs(reader::plan_logs(found, {}, files, workers().pool), found.unusable,
                            files, workers());
    for (reader::Reader back(logs, {.backward = true}); back.next() != reader::Status::end;) {
    }
    const rows::Catalog catalog = catalog_of(text_of(csv), rows::family_of_rows(logs));
    static const rows::BodyLayout kLayout;
    rows::DictionaryStore store(files, "");
    Ignorer sink;
    const rows::StreamRequest request{
        logs, {}, catalog, {}, kLayout, store, [](const reader::Problem&) {}};
    rows::ChangeStream::open(request, sink, files)->run();
  });
}

/// The input is a dictionary for symbols of 9 bits, and data.
void dictionary(Bytes input) {
  const size_t size = std::min<size_t>(input.size(), 4 * kKiB);
  Buffer out;
  fault_of([&] { rows::Dictionary(input.first(size)).expand(input.subspan(size), out); });
}

void listing(Bytes input) {
  fault_of([&] {
    const bsds::Inventory inventory = bsds::parse_bsds(text_of(input), {});
    bsds::write_listing(inventory);
    bsds::serialise(inventory);
  });
  fault_of([&] { bsds::Listcat().read(text_of(input)); });
  bsds::Console console;
  fault_of([&] { bsds::read_console(text_of(input), console); });
}

void deck(Bytes input) {
  static const bsds::Inventory kEmpty = bsds::read_listing(
      "LOG MAP OF BSDS DATA SET COPY 1, DSN=DB1A.BSDS01\nDATA SHARING MODE IS ON\nDSNJ200I\n");
  bsds::Notes notes;
  fault_of([&] {
    const bsds::Deck statements = bsds::read_deck(text_of(input), notes);
    bsds::write_deck(statements);
    bsds::apply_deck(kEmpty[0], statements, {}, notes);
  });
}

void settings(Bytes input) {
  const std::string text = text_of(input);
  fault_of([&] { bsds::parse_site(text); });
  fault_of([&] { std::ignore = rows::BodyLayout(text); });
  for (const Family family : {Family::db2z, Family::luw, Family::ibmi}) {
    fault_of([&] { catalog_of(text, family); });
  }
}

}  // namespace

const std::map<std::string, void (*)(Bytes)>& fuzz_targets() {
  static const std::map<std::string, void (*)(Bytes)> kTargets{
      {"framing", round_trip},    {"archive", archive}, {"parity", parity},
      {"summary", summary},       {"wrapper", wrapper}, {"rows", row_changes},
      {"dictionary", dictionary}, {"listing", listing}, {"deck", deck},
      {"settings", settings}};
  return kTargets;
}

}  // namespace arclog::test
