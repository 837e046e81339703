#include "codec/container/summary.h"

#include <algorithm>

#include "codec/base/cursor.h"
#include "codec/container/frames.h"

namespace arclog::container {
namespace {

/// A reader skips tags that it does not know.
enum Tag : u8 {
  kContent = 1,
  kIndex,
  kLog,
  kLayouts,
  kTallies,
  kNames,
  kLandmarks,
  kUnits,
  kFlaws,
  kInner,
  kSequence
};

// `fields` lists a type's stored members once, for both directions.

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

void fields(auto& io, Is<Rba> auto& it) { io(it.high, it.low); }
void fields(auto& io, Is<Lrsn> auto& it) { io(it.high, it.low); }
void fields(auto& io, Is<Stream> auto& it) { io(it.format, it.system, it.member, it.segment_size); }
void fields(auto& io, Is<Extent> auto& it) { io(it.records, it.positions, it.lrsns, it.times); }
void fields(auto& io, Is<BlockLog> auto& it) {
  io(it.extent, it.layout, it.first_record, it.objects.bits);
}
void fields(auto& io, Is<BlockEntry> auto& it) { io(it.frame_size, it.log); }
void fields(auto& io, Is<Tally> auto& it) {
  io(it.object, it.type, it.records, it.bytes, it.stored);
}
void fields(auto& io, Is<ObjectName> auto& it) { io(it.object, it.name); }
void fields(auto& io, Is<Landmark> auto& it) {
  io(it.kind, it.position, it.lrsn, it.object, it.redo);
}
void fields(auto& io, Is<EdgeUnit> auto& it) { io(it.id, it.first_offset, it.begins, it.ends); }

void fields(auto& io, Is<Receiver> auto& it) { io(it.number, it.name); }
void fields(auto& io, Is<Sequence> auto& it) {
  io(it.unbroken, it.start, it.next, it.next_receiver, it.receivers);
}

void fields(auto& io, Is<Inner> auto& it) {
  io(it.label.wrapper, it.label.name, it.label.volume, it.label.part, it.size, it.digest);
}

template <class T>
  requires requires(T range) { range.first, range.last; }
void fields(auto& io, T& it) {
  io(it.first, it.last);
}

void section(auto& io, u64 tag, Is<Summary> auto& it) {
  switch (tag) {
    case kContent:
      return io(it.size, it.digest, it.name);
    case kIndex:
      return io(it.blocks);
    case kLog:
      return io(it.stream, it.base, it.extent, it.incomplete, it.seams.leading, it.seams.missing);
    case kLayouts:
      return io(it.layouts);
    case kTallies:
      return io(it.tallies);
    case kNames:
      return io(it.names);
    case kLandmarks:
      return io(it.landmarks);
    case kUnits:
      return io(it.units);
    case kFlaws:
      return io(it.flaws);
    case kInner:
      return io(it.inner);
    case kSequence:
      return io(it.sequence);
    default:
      return;
  }
}

class Saver {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  Writer out;

 private:
  void put(const Digest& digest) { out.append(digest); }
  void put(const std::string& text) { out.text(text); }
  void put(const Buffer& bytes) { out.sized(bytes); }
  void put(Time time) { out.varint(zigzag(static_cast<u64>(time.time_since_epoch().count()))); }

  template <class T>
  void put(const std::optional<T>& value) {
    out.flag(value.has_value());
    if (value) {
      put(*value);
    }
  }

  template <class T>
  void put(const std::vector<T>& items) {
    out.varint(items.size());
    for (const T& item : items) {
      put(item);
    }
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      out.varint(static_cast<u64>(value));
    } else {
      fields(*this, value);
    }
  }
};

class Loader {
 public:
  explicit Loader(Bytes bytes) : in_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }

 private:
  void get(Digest& digest) { std::ranges::copy(in_.take(digest.size()), digest.begin()); }
  void get(std::string& text) { text = in_.text(); }
  void get(bool& flag) { flag = in_.flag(); }
  void get(Time& time) {
    // Past any log's clock, and small enough that differences of times cannot overflow.
    constexpr u64 kFarthest = u64{1} << 62;
    time = Time(std::chrono::microseconds(static_cast<i64>(unzigzag(in_.bounded<u64>(kFarthest)))));
  }
  void get(LogFormat& format) {
    format = static_cast<LogFormat>(in_.bounded<u8>(static_cast<u8>(kLastLogFormat)));
  }
  void get(transfer::Wrapper& wrapper) {
    wrapper =
        static_cast<transfer::Wrapper>(in_.bounded<u8>(static_cast<u8>(transfer::kLastWrapper)));
  }
  void get(Landmark::Kind& kind) { kind = static_cast<Landmark::Kind>(in_.bounded<u8>()); }

  void get(Buffer& bytes) {
    const Bytes stored = in_.sized();
    bytes.assign(stored.begin(), stored.end());
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (in_.flag()) {
      get(value.emplace());
    }
  }

  template <class T>
  void get(std::vector<T>& items) {
    items.resize(in_.bounded(std::min(kMaxBlocks, in_.rest().size())));
    for (T& item : items) {
      get(item);
    }
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      value = in_.bounded<T>();
    } else {
      fields(*this, value);
    }
  }

  Cursor in_;
};

/// The two bits that stand for an object in a filter of `size` bytes.
std::array<size_t, 2> filter_bits(u64 object, size_t size) {
  const u32 hash = hash_bits(object, 32);
  return {(hash >> 16) % (size * 8), (hash & 0xFFFF) % (size * 8)};
}

}  // namespace

ObjectFilter ObjectFilter::of(std::span<const u64> objects) {
  ObjectFilter filter{Buffer(std::min(2 * objects.size(), kMaxSize))};
  for (const u64 object : objects) {
    for (const size_t bit : filter_bits(object, filter.bits.size())) {
      filter.bits[bit / 8] |= static_cast<u8>(1U << bit % 8);
    }
  }
  return filter;
}

bool ObjectFilter::may_contain(u64 object) const {
  return !bits.empty() && std::ranges::all_of(filter_bits(object, bits.size()), [&](size_t bit) {
    return (bits[bit / 8] >> bit % 8 & 1) != 0;
  });
}

void Summary::adopt(Summary inside) {
  u64 stored = 0;
  for (BlockEntry& block : blocks) {
    block.log.reset();
    stored += block.frame_size;
  }
  for (Tally& tally : inside.tallies) {
    tally.stored = static_cast<u64>(static_cast<double>(stored) * static_cast<double>(tally.bytes) /
                                    static_cast<double>(inside.log_size()));
  }
  inside.name = std::move(name);
  inside.size = size;
  inside.digest = digest;
  inside.blocks = std::move(blocks);
  *this = std::move(inside);
}

Buffer serialise(const Summary& summary) {
  Writer out;
  const u64 last = summary.stream.format == LogFormat::other ? kIndex
                   : states_positions(summary.stream.format) ? kSequence
                   : summary.inner                           ? kInner
                                                             : kFlaws;
  for (u64 tag = kContent; tag <= last; ++tag) {
    Saver saver;
    section(saver, tag, summary);
    out.varint(tag);
    out.sized(saver.out.bytes());
  }
  return out.release();
}

Summary parse_summary(Bytes bytes) {
  Summary summary;
  u64 previous = 0;
  for (Cursor in(bytes); !in.done();) {
    const u64 tag = in.varint();
    require(tag > previous, "the summary's sections are out of order");
    Loader loader(in.sized());
    section(loader, previous = tag, summary);
  }
  for (const BlockEntry& block : summary.blocks) {
    require(!block.log || block.log->layout < summary.layouts.size(),
            "the index names an unknown layout");
  }
  return summary;
}

}  // namespace arclog::container
