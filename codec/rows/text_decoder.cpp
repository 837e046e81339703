#include "codec/rows/text_decoder.h"

#include <fmt/format.h>

#include <map>

#include "codec/base/error.h"

namespace arclog::rows {

TextDecoder::TextDecoder(u32 ccsid) {
  constexpr std::array<u32, 9> kMixed{930, 933, 935, 937, 939, 1364, 1388, 1390, 1399};
  const std::map<u32, u32> mixed_of{{300, 930}, {4396, 930},  {834, 933},   {835, 937},
                                    {837, 935}, {4930, 1364}, {4933, 1388}, {16684, 1390}};
  const std::map<u32, std::string> names{{367, "ASCII"},
                                         {819, "ISO-8859-1"},
                                         {923, "ISO-8859-15"},
                                         {1200, "UTF-16BE"},
                                         {13488, "UTF-16BE"},
                                         {1208, "UTF-8"},
                                         {1250, "CP1250"},
                                         {1251, "CP1251"},
                                         {1252, "CP1252"},
                                         {5026, "IBM930"},
                                         {5035, "IBM939"},
                                         {813, "ISO-8859-7"},
                                         {838, "IBM1160"},
                                         {878, "KOI8-R"},
                                         {950, "BIG5"},
                                         {954, "EUC-JP"},
                                         {964, "EUC-TW"},
                                         {970, "EUC-KR"},
                                         {1051, "HP-ROMAN8"},
                                         {1253, "CP1253"},
                                         {1254, "CP1254"},
                                         {1255, "CP1255"},
                                         {1256, "CP1256"},
                                         {1257, "CP1257"},
                                         {1363, "UHC"},
                                         {1383, "EUC-CN"},
                                         {1386, "GBK"},
                                         {1392, "GB18030"},
                                         {5488, "GB18030"},
                                         {5039, "SJIS"},
                                         // The double-byte halves of those, and of 943.
                                         {941, "IBM943"},
                                         {947, "BIG5"},
                                         {971, "EUC-KR"},
                                         {1362, "UHC"},
                                         {1382, "EUC-CN"},
                                         {1385, "GBK"}};
  shifted_ = mixed_of.contains(ccsid);
  is_utf8_ = ccsid == 1208;
  try {
    page_.emplace(names.contains(ccsid)
                      ? names.at(ccsid)
                      : fmt::format("IBM{:03}", shifted_ ? mixed_of.at(ccsid) : ccsid));
  } catch (const Error&) {
    throw Error(Fault::damaged, fmt::format("this system has no code page for CCSID {}", ccsid));
  }
  if (shifted_ || std::ranges::contains(kMixed, ccsid)) {
    return;
  }
  for (unsigned code = 0; code < 256; ++code) {
    const std::string text = page_->decode(std::array{static_cast<u8>(code)}).value_or("");
    if (text.empty() || text.size() > 3) {
      table_.clear();
      return;
    }
    Character& character = table_.emplace_back(Character{{}, static_cast<u8>(text.size())});
    text.copy(character.bytes.data(), character.bytes.size());
  }
}

char* TextDecoder::decode(Bytes bytes, char* out) {
  constexpr u8 kShiftOut = 0x0E;
  if (!table_.empty()) [[likely]] {
    const Character* table = table_.data();
    for (const u8 byte : bytes) {
      std::memcpy(out, &table[byte], sizeof(Character));
      out += table[byte].size;
    }
    return out;
  }
  if (is_utf8_ && std::ranges::all_of(bytes, [](u8 byte) { return byte < 0x80; })) {
    return std::ranges::copy(bytes, out).out;
  }
  Buffer source(shifted_ ? 1 : 0, kShiftOut);
  source.insert(source.end(), bytes.begin(), bytes.end());
  const std::optional<std::string> text = page_ ? page_->decode(source) : std::nullopt;
  return text ? std::ranges::copy(*text, out).out : nullptr;
}

}  // namespace arclog::rows
