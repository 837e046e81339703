#include "codec/base/crc32c.h"

#include <isa-l/crc.h>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

namespace arclog {
namespace {

#ifdef __x86_64__
/// On a record of a few dozen bytes, the library spends more on choosing a loop than on running it.
constexpr size_t kShort = 256;

[[gnu::target("sse4.2")]] u32 short_crc32c(u32 start, Bytes bytes) {
  u64 crc = start;
  const size_t whole = bytes.size() / 8 * 8;
  for (size_t at = 0; at < whole; at += 8) {
    crc = _mm_crc32_u64(crc, load_little<u64>(bytes.data() + at));
  }
  // The last bytes, with no branch: zeros in front of them leave a zero CRC as it is.
  const size_t bits = (bytes.size() - whole) * 8;
  const u64 rest = (load_little<u64>(bytes.data() + whole) ^ crc) << 1 << (63 - bits);
  return static_cast<u32>(_mm_crc32_u64(0, rest) ^ crc >> bits);
}
#endif

}  // namespace

u32 crc32c(u32 crc, Bytes bytes) {
#ifdef __x86_64__
  if (bytes.size() <= kShort && __builtin_cpu_supports("sse4.2")) {
    return short_crc32c(crc, bytes);
  }
#endif
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads its input.
  return crc32_iscsi(const_cast<u8*>(bytes.data()), static_cast<int>(bytes.size()), crc);
}

}  // namespace arclog
