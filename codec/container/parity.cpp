#include "codec/container/parity.h"

#include <isa-l/erasure_code.h>

#include "codec/base/cursor.h"
#include "codec/base/version.h"

namespace arclog::container {
namespace {

constexpr std::array<u8, 8> kMagic{0x89, 'A', 'R', 'C', 'P', '\r', '\n', 0x1A};
constexpr u64 kLargestStripe = 32 * kMiB;
constexpr size_t kMostData = 127;
constexpr size_t kShardUnit = 512;
constexpr size_t kTableBytes = 32;  ///< What ISA-L expands each coefficient to.

constexpr u64 divide_up(u64 value, u64 unit) { return (value + unit - 1) / unit; }

/// A file is cut into equal stripes, the last filled with zeros, and each of them into shards.
struct Geometry {
  explicit Geometry(const ParityHeader& header) {
    const u64 share = divide_up(header.stored_size, divide_up(header.stored_size, kLargestStripe));
    shard = round_up(divide_up(share, kMostData), kShardUnit);
    data = divide_up(share, shard);
    // However small the file, it outlives the loss of one sector.
    spare = std::max(divide_up(data * header.percent, 100),
                     std::min(data, divide_up(kSector, shard) + 1));
  }

  [[nodiscard]] size_t all() const { return data + spare; }
  [[nodiscard]] size_t stripe() const { return data * shard; }
  [[nodiscard]] size_t sums() const { return all() * sizeof(u64); }
  /// Of one stripe's part of the parity file: the checksums, the spare shards, the checksums again.
  [[nodiscard]] size_t record() const { return 2 * sums() + spare * shard; }
  [[nodiscard]] MutableBytes at(MutableBytes shards, size_t index) const {
    return shards.subspan(index * shard, shard);
  }

  /// The identity, and under it a Cauchy matrix: a row for each shard.
  [[nodiscard]] Buffer matrix() const {
    Buffer rows(all() * data);
    gf_gen_cauchy1_matrix(rows.data(), static_cast<int>(all()), static_cast<int>(data));
    return rows;
  }

  /// Sets each shard of `to` to its row's sum over the shards of `from`.
  void combine(MutableBytes rows, std::vector<u8*> from, std::vector<u8*> to) const {
    Buffer tables(rows.size() * kTableBytes);
    const auto count = static_cast<int>(to.size());
    ec_init_tables(static_cast<int>(data), count, rows.data(), tables.data());
    ec_encode_data(static_cast<int>(shard), static_cast<int>(data), count, tables.data(),
                   from.data(), to.data());
  }

  size_t shard = 0;
  size_t data = 0;
  size_t spare = 0;
};

Buffer header_bytes(const ParityHeader& header, u16 version = kVersion) {
  Writer out;
  out.append(kMagic);
  out.little<u16>(version);
  out.little<u16>(static_cast<u16>(header.percent));
  out.little<u64>(header.stored_size);
  out.append(header.digest);
  out.little<u64>(checksum(out.bytes()));
  return out.release();
}

/// Rebuilds the data shards whose checksums fail, if enough others are sound.
void mend(const Geometry& geometry, MutableBytes shards, Bytes sums, Bytes sums_again) {
  const Buffer matrix = geometry.matrix();
  const auto add_row = [&](Buffer& rows, Bytes of, size_t index) {
    std::ranges::copy(of.subspan(index * geometry.data, geometry.data), std::back_inserter(rows));
  };
  Buffer known;
  std::vector<u8*> sound;
  std::vector<size_t> lost;
  for (size_t index = 0; index < geometry.all() && sound.size() < geometry.data; ++index) {
    const u64 sum = checksum(geometry.at(shards, index));
    if (sum == load_little<u64>(&sums[index * sizeof sum]) ||
        sum == load_little<u64>(&sums_again[index * sizeof sum])) {
      sound.push_back(geometry.at(shards, index).data());
      add_row(known, matrix, index);
    } else if (index < geometry.data) {
      lost.push_back(index);
    }
  }
  Buffer inverse(known.size());
  if (lost.empty() || sound.size() < geometry.data ||
      gf_invert_matrix(known.data(), inverse.data(), static_cast<int>(geometry.data)) != 0) {
    return;
  }
  Buffer rows;
  std::vector<u8*> targets;
  for (const size_t index : lost) {
    add_row(rows, inverse, index);
    targets.push_back(geometry.at(shards, index).data());
  }
  geometry.combine(rows, sound, targets);
}

}  // namespace

std::optional<ParityHeader> ParityHeader::find(const RangeSource& parity) {
  for (const u64 at : {u64{0}, parity.size() - std::min<u64>(parity.size(), kSize)}) {
    std::array<u8, kSize> bytes{};
    ForgivingRanges(parity).read_at(at, bytes);
    Cursor in(Bytes(bytes).subspan(kMagic.size()));
    const auto version = in.little<u16>();
    ParityHeader header{in.little<u16>(), in.little<u64>()};
    std::ranges::copy(in.take(header.digest.size()), header.digest.begin());
    if (!same_bytes(header_bytes(header, version), bytes)) {
      continue;
    }
    require_version("its parity file", version, kVersion);
    if (header.percent <= kMostPercent && header.stored_size != 0 &&
        header.stored_size >> 48 == 0) {
      return header;
    }
  }
  return std::nullopt;
}

void write_parity(const RangeSource& stored, const Digest& digest, unsigned percent, Sink& out) {
  const ParityHeader header{percent, stored.size(), digest};
  const Geometry geometry(header);
  Buffer matrix = geometry.matrix();
  Buffer shards(geometry.all() * geometry.shard);
  std::vector<u8*> data;
  std::vector<u8*> spare;
  for (size_t index = 0; index < geometry.all(); ++index) {
    (index < geometry.data ? data : spare).push_back(geometry.at(shards, index).data());
  }
  out.write(header_bytes(header));
  RangeReader in(stored);
  const MutableBytes stripe = MutableBytes(shards).first(geometry.stripe());
  for (size_t size = 0; (size = in.read(stripe)) != 0;) {
    std::ranges::fill(stripe.subspan(size), 0);
    geometry.combine(MutableBytes(matrix).subspan(geometry.data * geometry.data), data, spare);
    Writer sums;
    for (size_t index = 0; index < geometry.all(); ++index) {
      sums.little<u64>(checksum(geometry.at(shards, index)));
    }
    out.write(sums.bytes());
    out.write(Bytes(shards).subspan(geometry.stripe()));
    out.write(sums.bytes());
  }
  out.write(header_bytes(header));
}

bool parity_is_sound(const RangeSource& parity, const RangeSource& stored, const Digest& digest) {
  const std::optional<ParityHeader> header = ParityHeader::find(parity);
  if (!header) {
    return false;
  }
  Hasher wanted;
  write_parity(stored, digest, header->percent, wanted);
  const ForgivingRanges readable(parity);
  RangeReader in(readable);
  return digest_of(in) == wanted.digest();
}

void MendedRanges::read_at(u64 offset, MutableBytes into) const {
  require(offset <= size() && into.size() <= size() - offset, "the file ends too early");
  const Geometry geometry(header_);
  while (!into.empty()) {
    const u64 stripe = offset / geometry.stripe();
    if (stripe_ != stripe) {
      shards_.assign(geometry.all() * geometry.shard, 0);
      const u64 start = stripe * geometry.stripe();
      damaged_.read_at(
          start, MutableBytes(shards_).first(std::min<u64>(geometry.stripe(), size() - start)));
      Buffer record(geometry.record());
      parity_.read_at(ParityHeader::kSize + stripe * record.size(), record);
      std::copy_n(&record[geometry.sums()], geometry.spare * geometry.shard,
                  &shards_[geometry.stripe()]);
      mend(geometry, shards_, Bytes(record).first(geometry.sums()),
           Bytes(record).last(geometry.sums()));
      stripe_ = stripe;
    }
    const size_t skip = offset % geometry.stripe();
    const size_t part = std::min(into.size(), geometry.stripe() - skip);
    std::copy_n(&shards_[skip], part, into.begin());
    into = into.subspan(part);
    offset += part;
  }
}

}  // namespace arclog::container
