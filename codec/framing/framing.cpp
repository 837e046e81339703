#include "codec/framing/framing.h"

#include "codec/framing/db2z/db2z_framing.h"
#include "codec/framing/ibmi/ibmi_framing.h"
#include "codec/framing/luw/luw_framing.h"
#include "codec/framing/wal/wal_framing.h"

namespace arclog {

std::string_view to_string(LogFormat format) {
  constexpr std::array kNames{"other",   "db2z-basic",      "db2z-extended", "postgresql-wal",
                              "db2-luw", "db2-luw-readlog", "ibmi-journal",  "ibmi-outfile"};
  return kNames.at(static_cast<size_t>(format));
}

u16 receiver_number(std::string_view name, std::optional<u16> previous) {
  constexpr size_t kDigits = 4;
  const std::string_view digits = name.substr(std::max(
      name.find_last_not_of("0123456789") + 1, name.size() - std::min(name.size(), kDigits)));
  const u16 own = digits.empty() ? 0 : static_cast<u16>(std::stoul(std::string(digits)));
  return previous && own <= previous ? static_cast<u16>(*previous + 1) : own;
}

std::unique_ptr<Framing> detect_framing(const Window& window, const Framing* previous) {
  std::unique_ptr<Framing> followed = previous != nullptr ? previous->follow(window) : nullptr;
  if (followed && followed->doubt() == 0) {
    return followed;
  }
  // Db2 for z/OS is learnt from regularities, which the fixed records of an outfile have too.
  for (const auto learn : {wal::learn_framing, luw::learn_extent, ibmi::learn_framing,
                           db2z::learn_framing, luw::learn_buffer}) {
    if (std::unique_ptr<Framing> learnt = learn(window);
        learnt && (!followed || learnt->doubt() < followed->doubt())) {
      return learnt;
    }
  }
  return followed;
}

std::unique_ptr<Framing> load_framing(Bytes saved, u64 base) {
  Cursor in(saved);
  const auto format = static_cast<LogFormat>(in.bounded<u8>(static_cast<u8>(kLastLogFormat)));
  require(format != LogFormat::other, "a record block names no log format");
  std::unique_ptr<Framing> framing =
      format == LogFormat::postgresql_wal ? wal::load_framing(in, base)
      : format == LogFormat::luw_extent   ? luw::load_extent(in)
      : format == LogFormat::luw_buffer   ? luw::load_buffer(in)
      : family_of(format) == Family::ibmi ? ibmi::load_framing(format, in)
                                          : db2z::load_framing(format, in, base);
  require(in.done(), "a layout is too long");
  return framing;
}

}  // namespace arclog
