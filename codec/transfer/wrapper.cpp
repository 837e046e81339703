#include "codec/transfer/wrapper.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codec/base/code_page.h"
#include "codec/base/cursor.h"
#include "codec/transfer/pieces.h"

namespace arclog::transfer {
namespace {

using Kind = Pieces::Kind;

constexpr u64 kMarkDistance = 256 * kKiB;
constexpr size_t kLabelSize = 80;
constexpr size_t kMostDataSets = 65535;

class Lister {
 public:
  Lister(const RangeSource& file, Wrapper wrapper) : wrapper_(wrapper), pieces_(file, wrapper, 0) {}

  std::vector<DataSet> run() {
    for (bool more = true; more;) {
      const u64 offset = pieces_.offset();
      const Pieces::Piece piece = pieces_.next();
      wrapper_ = piece.compressed ? Wrapper::het : wrapper_;
      if (piece.kind == Kind::end) {
        require(wrapper_ != Wrapper::xmit,
                "the XMIT file has no end record, so it is cut short. Send it again");
        more = false;
      } else if (piece.kind == Kind::control) {
        more = control(piece.bytes);
      } else if (piece.kind == Kind::tape_mark) {
        stage_ = stage_ == Stage::headers ? Stage::data
                 : stage_ == Stage::data  ? Stage::trailers
                                          : stage_;
        open_ = stage_ == Stage::data;
      } else if (open_ || wrapper_ < Wrapper::aws || !tape_label(piece.bytes)) {
        add(offset, piece.bytes.size());
      }
    }
    require(stage_ == Stage::between && (!open_ || wrapper_ < Wrapper::aws),
            "the tape ends inside a data set, so it is cut short. Send it again");
    for (DataSet& set : sets_) {
      set.label.wrapper = wrapper_;
    }
    return std::move(sets_);
  }

 private:
  /// Of a labelled tape.
  enum class Stage : u8 { between, headers, data, trailers };

  std::string text(Bytes bytes) {
    std::string decoded = ebcdic_.decode(bytes).value_or("");
    decoded.erase(decoded.find_last_not_of(' ') + 1);
    return decoded;
  }

  void begin(std::string name) {
    require(sets_.size() < kMostDataSets, "it has more than 65,535 data sets");
    sets_.push_back({{.name = std::move(name), .volume = volume_}});
    blocks_ = 0;
  }

  void add(u64 offset, size_t size) {
    if (!std::exchange(open_, true)) {
      begin("");
    }
    DataSet& set = sets_.back();
    if (set.marks.empty() || set.size - set.marks.back().inner >= kMarkDistance) {
      set.marks.push_back({set.size, offset});
    }
    set.size += size;
    ++blocks_;
  }

  /// False after the last.
  bool control(Bytes record) {
    constexpr u16 kDataSetName = 0x0002;
    Cursor in(record);
    const auto number = [&] { return load_big<u16>(in.take(2).data()); };
    const std::string kind = text(in.take(6));
    if (kind == "INMR02") {
      const u32 file = load_big<u32>(in.take(4).data());
      while (!in.done()) {
        const u16 key = number();
        std::vector<std::string> values(number());
        std::ranges::generate(values, [&] { return text(in.take(number())); });
        if (key == kDataSetName) {
          names_.emplace_back(file, fmt::format("{}", fmt::join(values, ".")));
        }
      }
    } else if (kind == "INMR03") {
      const auto name =
          std::ranges::find(names_, sets_.size() + 1, &std::pair<u32, std::string>::first);
      begin(name != names_.end() ? name->second : "");
      open_ = true;
    }
    return kind != "INMR06";
  }

  /// False if the block is no label.
  bool tape_label(Bytes block) {
    const std::string kind = block.size() == kLabelSize ? text(block.first(3)) : "";
    const bool first = !kind.empty() && text(block.subspan(3, 1)) == "1";
    if (kind == "VOL" && first) {
      volume_ = text(block.subspan(4, 6));
    } else if (kind == "HDR" && first) {
      require(stage_ == Stage::between, "a data set on the tape has no trailer label");
      // A tape that is only initialised has a header of zeros.
      if (!uniform(block.subspan(4))) {
        begin(text(block.subspan(4, Label::kTapeName)));
        sets_.back().label.part = text(block.subspan(27, 4)) > "0001";
        stage_ = Stage::headers;
      }
    } else if ((kind == "EOF" || kind == "EOV") && first && stage_ == Stage::trailers) {
      const std::string count = text(block.subspan(54, 6));
      require(
          count.empty() || count == "000000" || count == fmt::format("{:06}", blocks_ % 1'000'000),
          "a data set on the tape does not have as many blocks as its label says");
      sets_.back().label.part |= kind == "EOV";
      stage_ = Stage::between;
    }
    constexpr std::array kLabels{"VOL", "HDR", "EOF", "EOV", "UHL", "UTL", "UVL"};
    return std::ranges::contains(kLabels, kind);
  }

  Wrapper wrapper_;
  Pieces pieces_;
  CodePage ebcdic_{"IBM037"};
  std::vector<DataSet> sets_;
  bool open_ = false;  ///< Data goes to the last of them.
  u64 blocks_ = 0;
  Stage stage_ = Stage::between;
  std::string volume_;
  std::vector<std::pair<u32, std::string>> names_;
};

}  // namespace

std::string_view to_string(Wrapper wrapper) {
  constexpr std::array kNames{"none", "rdw", "bdw", "xmit", "aws", "het"};
  return kNames.at(static_cast<size_t>(wrapper));
}

Wrapper wrapper_of(Bytes start) {
  constexpr std::array<u8, 6> kFirstControl{0xC9, 0xD5, 0xD4, 0xD9, 0xF0, 0xF1};  // INMR01
  constexpr size_t kLeastFile = 80;
  if (start.size() < kLeastFile) {
    return Wrapper::none;
  }
  const auto word = load_big<u32>(start.data());
  // Some senders describe each block as one record.
  if (word == 0x1004'0000 ||
      ((word & 0x8FFF'FFFF) == 0x0004'0000 && word >> 28 != 0 && start[4] < 0x80)) {
    return Wrapper::rdw;
  }
  if (is_blocked_log(start, word >> 31 != 0 ? word & 0x7FFF'FFFF : word >> 16)) {
    return Wrapper::bdw;
  }
  if ((start[1] & 0xA0) == 0xA0 && same_bytes(start.subspan(2, 6), kFirstControl)) {
    return Wrapper::xmit;
  }
  // No block before it; the start of a block, and perhaps its end; at most one way of compressing.
  const bool is_tape = word >> 16 != 0 && (word & 0xFFFF) == 0 && (start[4] & 0xDC) == 0x80 &&
                       (start[4] & 3) != 3 && start[5] == 0;
  return is_tape ? Wrapper::aws : Wrapper::none;
}

std::vector<DataSet> list_data_sets(const RangeSource& file, Wrapper wrapper) {
  return Lister(file, wrapper).run();
}

void Unwrapped::read_at(u64 offset, MutableBytes into) const {
  require(offset <= size() && into.size() <= size() - offset, "the file ends too early");
  if (into.empty()) {
    return;
  }
  const auto mark =
      std::ranges::upper_bound(data_set_.marks, offset, {}, &DataSet::Mark::inner) - 1;
  Pieces pieces(file_, label().wrapper, mark->outer);
  for (u64 skip = offset - mark->inner; !into.empty();) {
    const Pieces::Piece piece = pieces.next();
    require(piece.kind != Kind::end, "the file changed while it was read");
    const Bytes data = piece.kind == Kind::data ? piece.bytes : Bytes();
    const size_t skipped = std::min<u64>(skip, data.size());
    const size_t taken = std::min(data.size() - skipped, into.size());
    std::ranges::copy(data.subspan(skipped, taken), into.begin());
    skip -= skipped;
    into = into.subspan(taken);
  }
}

}  // namespace arclog::transfer
