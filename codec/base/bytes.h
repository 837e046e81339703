#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

/// Compiles a hot loop for AVX2 too; the loader picks the version that the processor runs.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define ARCLOG_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define ARCLOG_VECTORISED
#endif

namespace arclog {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i64 = std::int64_t;
using std::size_t;

using Bytes = std::span<const u8>;
using MutableBytes = std::span<u8>;
using Buffer = std::vector<u8>;

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

/// Converts between the host's byte order and `Order`, in either direction.
template <std::endian Order, std::unsigned_integral T>
constexpr T in_order(T value) {
  return Order == std::endian::native ? value : std::byteswap(value);
}

// Unchecked access, for loops that have checked a whole range once. Everything else uses Cursor.

template <std::unsigned_integral T, std::endian Order>
T load(const u8* at) {
  T value = 0;
  std::memcpy(&value, at, sizeof value);
  return in_order<Order>(value);
}

template <std::unsigned_integral T>
T load_big(const u8* at) {
  return load<T, std::endian::big>(at);
}

template <std::unsigned_integral T>
T load_little(const u8* at) {
  return load<T, std::endian::little>(at);
}

template <std::unsigned_integral T>
T load_in(std::endian order, const u8* at) {
  return order == std::endian::big ? load_big<T>(at) : load_little<T>(at);
}

template <std::unsigned_integral T>
void store_big(u8* at, std::type_identity_t<T> value) {
  value = in_order<std::endian::big>(value);
  std::memcpy(at, &value, sizeof value);
}

template <std::unsigned_integral T>
void store_little(u8* at, std::type_identity_t<T> value) {
  value = in_order<std::endian::little>(value);
  std::memcpy(at, &value, sizeof value);
}

// NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast): char may alias any byte.
inline char* as_chars(u8* bytes) { return reinterpret_cast<char*>(bytes); }
inline const char* as_chars(const u8* bytes) { return reinterpret_cast<const char*>(bytes); }
inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}
inline MutableBytes mutable_bytes_of(std::span<char> text) {
  return {reinterpret_cast<u8*>(text.data()), text.size()};
}
// NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

/// The top `bits` bits of a multiplicative hash. Stored data depends on this function.
constexpr u32 hash_bits(u64 key, unsigned bits) {
  return static_cast<u32>((key * 0x9E3779B97F4A7C15ULL) >> (64 - bits));
}

inline bool same_bytes(Bytes a, Bytes b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

/// Whether all bytes have one value.
inline bool uniform(Bytes bytes) {
  return bytes.empty() || same_bytes(bytes.first(bytes.size() - 1), bytes.subspan(1));
}

}  // namespace arclog
