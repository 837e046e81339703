#include "codec/framing/db2z/db2z_framing.h"

#include "codec/framing/db2z/parse.h"
#include "codec/framing/db2z/rebuild.h"
#include "codec/framing/db2z/scan.h"

namespace arclog::db2z {
namespace {

class Db2zFraming final : public Framing {
 public:
  /// `offset` is that of its block in the input.
  Db2zFraming(const Knowledge& known, u64 offset) : known_(known), offset_(offset) {}

  void save(Writer& out) const override {
    out.byte(
        static_cast<u8>(known_.layout.extended ? LogFormat::db2z_extended : LogFormat::db2z_basic));
    known_.layout.save(out);
  }

  [[nodiscard]] u64 base() const override { return known_.base.value_or(Rba{}).low; }
  [[nodiscard]] unsigned doubt() const override { return known_.doubt; }

  [[nodiscard]] std::unique_ptr<Framing> follow(const Window& window) const override {
    const Layout& layout = known_.layout;
    if (!layout.trailer_rba_at || !known_.base) {
      return nullptr;
    }
    Knowledge next = known_;
    next.base = *known_.base + (window.offset - offset_);
    const u8* first = window.bytes.data() + layout.form().room() + *layout.trailer_rba_at;
    if (window.size < kInterval || layout.value(first) != next.base->low) {
      const std::optional<u64> low =
          base_in_trailers(layout, *layout.trailer_rba_at, window.block());
      if (!low) {
        return nullptr;
      }
      next.doubt |= std::exchange(next.base->low, *low) != *low ? kMayBeAnotherLog : 0U;
    }
    return std::make_unique<Db2zFraming>(next, window.offset);
  }

  [[nodiscard]] Parsed parse(const Window& window, const ParseOptions& /*options*/,
                             Arena& arena) const override {
    return db2z::parse(known_, window, arena);
  }

  void place(Records& records, size_t size) const override {
    records.base = base();
    records.order = std::endian::big;
    db2z::place(known_.layout, records, size);
  }

  void finish(const Records& records, MutableBytes block, Arena& arena) const override {
    db2z::finish(known_.layout, records, block, arena);
  }

  [[nodiscard]] u32 page_size() const override { return kInterval; }
  [[nodiscard]] Scan scan(Bytes bytes, u64 base, Arena& arena) const override {
    return db2z::scan(known_.layout, bytes, base, arena);
  }
  bool describe(LogRecord& record) const override {
    db2z::describe(known_, record);
    return true;
  }
  [[nodiscard]] Findings explain() const override { return db2z::explain(known_); }

 private:
  Knowledge known_;
  u64 offset_;
};

}  // namespace

std::unique_ptr<Framing> learn_framing(const Window& window) {
  const std::optional<Knowledge> known = learn(window);
  return known ? std::make_unique<Db2zFraming>(*known, window.offset) : nullptr;
}

std::unique_ptr<Framing> load_framing(LogFormat format, Cursor& in, u64 base) {
  return std::make_unique<Db2zFraming>(
      Knowledge{.layout = Layout::load(format == LogFormat::db2z_extended, in),
                .base = Rba{0, base}},
      0);
}

}  // namespace arclog::db2z
