#pragma once

#include <map>

#include "codec/framing/entry_framing.h"
#include "codec/framing/ibmi/entry.h"

namespace arclog::ibmi {

/// What holds at the start of a block.
struct Layout {
  LogFormat format = LogFormat::ibmi_buffer;
  u32 record_size = 0;  ///< Of an outfile.
  u32 nulls_width = 0;
  u64 skip = 0;             ///< To what starts first in the block.
  std::optional<Rba> last;  ///< The position of the entry before that.
  Time time{};
  std::string receiver;
  std::string earlier_receiver;
  std::optional<u16> behind;  ///< The earlier receiver whose entries are being repeated.
  bool unproved = false;
  u64 stated_sequence = 0;  ///< Where the last header said that the next buffer starts.
  std::string stated_receiver;
};

/// Finds entries, and gives each its position: the receiver's number, and then the sequence.
class Walker {
 public:
  Walker(Layout layout, const Window& window)
      : layout_(std::move(layout)), window_(window), at_(layout_.skip) {}

  /// Nothing at the end of the block.
  std::optional<Walked> next();
  [[nodiscard]] const std::string& receiver() const { return layout_.receiver; }
  /// After the end: the layout of the next block.
  [[nodiscard]] Layout following() const;

  /// If a buffer's header was read: where it says that the next buffer goes on, or nothing.
  std::optional<std::optional<std::pair<std::string, u64>>> continuation;

 private:
  /// False if it is out of order, or not where the buffer before said.
  bool place(Walked& found);
  [[nodiscard]] std::optional<u16> earlier_number(const std::string& name) const;
  bool pass_header();

  Layout layout_;
  const Window& window_;
  size_t at_;
  Repeats order_;
  std::map<std::string, u16> numbers_;
  std::pair<std::string, u64> expected_;  ///< Of the first entry after a header.
};

/// The size of the entry that starts the bytes, or 0 if none does.
size_t entry_size(const Layout& layout, Bytes bytes);
/// The same for the header of a buffer.
size_t header_size(Bytes bytes);

}  // namespace arclog::ibmi
