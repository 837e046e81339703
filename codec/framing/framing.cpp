#include "codec/framing/framing.h"

#include "codec/framing/db2z/db2z_framing.h"
#include "codec/framing/wal/wal_framing.h"

namespace arclog {

std::string_view to_string(LogFormat format) {
  switch (format) {
    case LogFormat::db2z_basic:
      return "db2z-basic";
    case LogFormat::db2z_extended:
      return "db2z-extended";
    case LogFormat::postgresql_wal:
      return "postgresql-wal";
    case LogFormat::other:
      break;
  }
  return "other";
}

std::unique_ptr<Framing> detect_framing(const Window& window, const Framing* previous) {
  std::unique_ptr<Framing> followed = previous != nullptr ? previous->follow(window) : nullptr;
  if (followed && followed->doubt() == 0) {
    return followed;
  }
  for (const auto learn : {wal::learn_framing, db2z::learn_framing}) {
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
  std::unique_ptr<Framing> framing = format == LogFormat::postgresql_wal
                                         ? wal::load_framing(in, base)
                                         : db2z::load_framing(format, in, base);
  require(in.done(), "a layout is too long");
  return framing;
}

}  // namespace arclog
