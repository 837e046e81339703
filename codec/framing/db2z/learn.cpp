#include "codec/framing/db2z/learn.h"

namespace arclog::db2z {
namespace {

constexpr size_t kSampleRecords = 1200;
/// Fewer records than this, with no RBA to prove them, may be chance.
constexpr size_t kLeastRecords = 8;

struct Sampler {
  std::vector<FoundRecord> records;

  [[nodiscard]] bool wants_more() const { return records.size() < kSampleRecords; }
  void interval(u32 /*offset*/, bool /*valid*/, u64 /*shift*/) {}
  void orphan(u32 /*offset*/, u32 /*size*/) {}
  void record(const FoundRecord& found) { records.push_back(found); }
  void gap() {}
  void broken(u32 /*offset*/) {}
};

}  // namespace

std::optional<Knowledge> learn(const Window& window) {
  std::optional<Knowledge> known = learn_segments(window.block());
  if (!known) {
    return std::nullopt;
  }
  Sampler sampler;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would touch every page of it.
  const auto joined = std::make_unique_for_overwrite<u8[]>(window.size + Arena::kSlack);
  Walker(known->layout, Window{window.block(), window.size}, std::nullopt, joined.get(), sampler)
      .run();
  learn_fields(sampler.records, *known);
  learn_trailer(sampler.records, window.block(), *known);
  if (!known->base && sampler.records.size() < kLeastRecords) {
    return std::nullopt;
  }
  known->layout.pointer =
      learn_pointer(sampler.records, known->layout, known->base.value_or(Rba{}).low);
  known->object_at = learn_object(sampler.records, known->layout);
  known->doubt |= (known->layout.pointer ? 0U : kNoPointer) |
                  (known->layout.trailer_rba_at ? 0U : kNoTrailerRba);
  return known;
}

}  // namespace arclog::db2z
