#include "codec/transfer/mishap.h"

#include "codec/base/code_page.h"
#include "codec/framing/db2z/learn.h"

namespace arclog::transfer {
namespace {

using db2z::kInterval;

/// The header has a method, a flag for variable records, and their length in one of two fields.
bool is_terse(Bytes start) {
  constexpr size_t kHeader = 12;
  if (start.size() < kHeader || (start[0] != 0x02 && start[0] != 0x05) || start[1] > 1) {
    return false;
  }
  const u32 length = load_big<u16>(&start[2]);
  const u32 long_length = load_big<u32>(&start[8]);
  return length == 0 ? long_length != 0 && long_length >> 24 == 0
                     : long_length == 0 || long_length == length;
}

/// Whether every interval states the RBA that follows the one before.
bool is_sound_log(Buffer bytes) {
  const size_t size = std::min<size_t>(bytes.size() / kInterval, 3) * kInterval;
  bytes.resize(size + Arena::kSlack);
  const auto known =
      size > kInterval ? db2z::learn({Bytes(bytes).first(size), size}) : std::nullopt;
  if (!known || !known->base || !known->layout.trailer_rba_at) {
    return false;
  }
  const size_t at = size - kInterval + known->layout.form().room() + *known->layout.trailer_rba_at;
  return known->layout.value(&bytes[at]) == known->base->low + size - kInterval;
}

/// Takes `size` bytes from after each record.
Buffer without_line_ends(Bytes text, size_t size) {
  Buffer bytes;
  for (; text.size() >= kInterval + size; text = text.subspan(kInterval + size)) {
    bytes.insert(bytes.end(), text.begin(), text.begin() + kInterval);
  }
  return bytes;
}

Buffer without_returns(Bytes text) {
  Buffer bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || at + 1 == text.size() || text[at + 1] != '\n') {
      bytes.push_back(text[at]);
    }
  }
  return bytes;
}

/// From ISO 8859-1 back to an EBCDIC code page.
Buffer untranslated(Buffer text, CodePage& page) {
  std::array<u8, 256> origin{};
  for (unsigned code = 0; code < origin.size(); ++code) {
    const std::string utf8 = page.decode(std::array{static_cast<u8>(code)}).value_or(" ");
    origin.at(static_cast<u8>(utf8.size() == 1 ? utf8[0] : utf8[0] << 6 | (utf8[1] & 0x3F))) =
        static_cast<u8>(code);
  }
  std::ranges::transform(text, text.begin(), [&](u8 byte) { return origin.at(byte); });
  return text;
}

Buffer from_utf8(Bytes text) {
  Buffer bytes;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const bool pair = (text[at] & 0xFE) == 0xC2;
    bytes.push_back(pair ? static_cast<u8>(text[at] << 6 | (text[at + 1] & 0x3F)) : text[at]);
    at += pair ? 1 : 0;
  }
  return bytes;
}

/// Tries to undo what such transfers do.
bool is_text_mode(Bytes start) {
  const Buffer as_sent(start.begin(), start.end());
  if (std::ranges::count(start, 0) < std::ssize(start) / 100 || is_sound_log(as_sent)) {
    return false;
  }
  CodePage usual("IBM1047");
  CodePage other("IBM037");
  for (const Buffer& text : {as_sent, from_utf8(start)}) {
    for (const Buffer& bytes :
         {text, without_line_ends(text, 1), without_line_ends(text, 2), without_returns(text),
          without_line_ends(without_returns(text), 1)}) {
      if (is_sound_log(bytes) || is_sound_log(untranslated(bytes, usual)) ||
          is_sound_log(untranslated(bytes, other))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool is_ruined_log(Bytes start) {
  return is_text_mode(start) ||
         (is_terse(start) && start[1] == 0 &&
          (load_big<u16>(&start[2]) | load_big<u32>(&start[8])) == kInterval);
}

std::string find_mishap(Bytes start) {
  if (is_text_mode(start)) {
    return "it is a Db2 archive log that was transferred as text, which changed its bytes. Send it "
           "again in binary: with FTP, give 'binary' before 'put'";
  }
  return is_terse(start)
             ? "it is a TERSE file, which arclog does not read. Send the archive log itself "
               "in binary, or unpack this with AMATERSE or tersedecompress in binary mode"
             : "";
}

}  // namespace arclog::transfer
