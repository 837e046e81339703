#include "codec/framing/db2z/db2z_framing.h"

#include "codec/framing/db2z/parse.h"
#include "codec/framing/db2z/rebuild.h"

namespace arclog::db2z {
namespace {

class Db2zFraming final : public Framing {
 public:
  explicit Db2zFraming(const Knowledge& known) : known_(known) {}

  void save(Writer& out) const override {
    out.byte(
        static_cast<u8>(known_.layout.extended ? LogFormat::db2z_extended : LogFormat::db2z_basic));
    known_.layout.save(out);
  }

  [[nodiscard]] u64 base() const override { return known_.base.value_or(Rba{}).low; }
  [[nodiscard]] bool settled() const override { return known_.settled; }

  [[nodiscard]] std::unique_ptr<Framing> follow(const Window& window) const override {
    const Layout& layout = known_.layout;
    const std::optional<u64> low =
        layout.trailer_rba_at ? base_in_trailers(layout, *layout.trailer_rba_at, window.block())
                              : std::nullopt;
    if (!low || !known_.base) {
      return nullptr;
    }
    Knowledge next = known_;
    next.base = Rba{known_.base->high, *low};
    // A jump means another log, which may have another member or dialect.
    next.settled = known_.settled && *low > base() && *low - base() <= kLongestStep;
    return std::make_unique<Db2zFraming>(next);
  }

  [[nodiscard]] Parsed parse(const Window& window, Arena& arena) const override {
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

 private:
  static constexpr u64 kLongestStep = 64 * kMiB;
  Knowledge known_;
};

}  // namespace

std::unique_ptr<Framing> learn_framing(const Window& window) {
  const std::optional<Knowledge> known = learn(window);
  return known ? std::make_unique<Db2zFraming>(*known) : nullptr;
}

std::unique_ptr<Framing> load_framing(LogFormat format, Cursor& in, u64 base) {
  return std::make_unique<Db2zFraming>(Knowledge{
      .layout = Layout::load(format == LogFormat::db2z_extended, in), .base = Rba{0, base}});
}

}  // namespace arclog::db2z
