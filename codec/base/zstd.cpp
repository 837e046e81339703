#include "codec/base/zstd.h"

#include <zstd.h>

#include <new>

namespace arclog {
namespace {

template <class Pointer, class Make>
auto* made(Pointer& context, Make make) {
  if (!context) {
    context.reset(make());
  }
  if (!context) {
    throw std::bad_alloc();
  }
  return context.get();
}

}  // namespace

void Zstd::Free::operator()(ZSTD_CCtx_s* context) const { ZSTD_freeCCtx(context); }
void Zstd::Free::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

Bytes Zstd::compress(Bytes plain, const ZstdSetting& setting, Arena& arena) {
  ZSTD_CCtx* context = made(compressor_, ZSTD_createCCtx);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, setting.level);
  ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, setting.window_log);
  ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, setting.hash_log);
  ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, setting.chain_log);
  ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, setting.min_match);
  const MutableBytes frame = arena.take(ZSTD_compressBound(plain.size()));
  const size_t size =
      ZSTD_compress2(context, frame.data(), frame.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    throw Error(Fault::io, std::string("zstd failed: ") + ZSTD_getErrorName(size));
  }
  return frame.first(size);
}

void Zstd::decompress(Bytes frame, MutableBytes plain) {
  const size_t size = ZSTD_decompressDCtx(made(decompressor_, ZSTD_createDCtx), plain.data(),
                                          plain.size(), frame.data(), frame.size());
  require(size == plain.size(), "a zstd frame does not decode to its stated size");
}

void Zstd::pack(Bytes plain, const ZstdSetting& setting, Arena& arena, Writer& out) {
  out.varint(plain.size());
  if (!plain.empty()) {
    const Arena::Scope scope(arena);
    out.sized(compress(plain, setting, arena));
  }
}

Bytes Zstd::unpack(Cursor& in, size_t limit, Arena& arena) {
  const MutableBytes plain = arena.take(in.bounded<size_t>(limit));
  if (!plain.empty()) {
    decompress(in.sized(), plain);
  }
  return plain;
}

}  // namespace arclog
