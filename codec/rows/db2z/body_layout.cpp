#include "codec/rows/db2z/body_layout.h"

#include <algorithm>
#include <map>

#include "codec/base/error.h"
#include "codec/base/settings.h"

namespace arclog::rows {
namespace {

constexpr std::string_view kProfile =
    R"(# Where Db2 for z/OS log records have their fields. Correct it from your own DSNDQJ00, and give
# it to --layout; a key that you leave out keeps this value. Numbers in the log are big-endian.

# Offsets from the end of the log record header. Recalled, not verified.
[begin_ur]
correlation = { at = 18, size = 12 }
authid = { at = 30, size = 8 }
plan = { at = 46, size = 8 }
connection_type = { at = 54, size = 8 }
connection = { at = 62, size = 8 }
luwid = { at = 70, size = 24 }

# LGDBHEAD. One real basic record has 18 bytes. Its size is found in each record, within these bounds.
[page_header]
least_size = 18
most_size = 64
previous_point_at = 10  # The page's previous log point, or 0 not to use it. Inferred.

# LGBENTRY, which starts with its length. From one real record; the meanings are recalled.
[entry]
size = 8
flags_at = 2
row_id_at = 3
obid_at = 4
operation_mask = 0x60
insert = 0x40
delete = 0x20
update_not_in_place = 0x60
data_capture = 0x80

# Offsets from the start of the entry. Inferred from the same record. The order is documented.
[update]
offset_at = 8  # Of the change in the row, with its header.
redo_length_at = 10
undo_length_at = 12
images_at = 14
undo_image_first = 0

# Recalled, and the flags assumed. The flag of a Huffman-coded row is not known.
[row]
header_size = 6
flags_at = 0
length_at = 1
obid_at = 3
compressed = 0x04
huffman = 0x00

# Offsets from the end of the log record header, after DBID and PSID. Assumed.
[page_set]
part_at = 4
dictionary_at = 22

# Of undo and redo records. Recalled.
[subtypes]
segment = 0x11  # Allocates or frees a segment, as a mass delete does.
format_page_set = 0x0B  # As LOAD REPLACE and REORG do.
)";

std::map<std::string, u32*> keys_of(BodyLayout& it) {
  std::map<std::string, u32*> keys{{"page_header.least_size", &it.least_page_header},
                                   {"page_header.most_size", &it.most_page_header},
                                   {"page_header.previous_point_at", &it.page_point_at},
                                   {"entry.size", &it.entry_size},
                                   {"entry.flags_at", &it.entry_flags_at},
                                   {"entry.row_id_at", &it.entry_row_at},
                                   {"entry.obid_at", &it.entry_obid_at},
                                   {"entry.operation_mask", &it.operation_mask},
                                   {"entry.insert", &it.insert_flags},
                                   {"entry.delete", &it.delete_flags},
                                   {"entry.update_not_in_place", &it.moved_flags},
                                   {"entry.data_capture", &it.capture_flags},
                                   {"update.offset_at", &it.update_offset_at},
                                   {"update.redo_length_at", &it.update_redo_at},
                                   {"update.undo_length_at", &it.update_undo_at},
                                   {"update.images_at", &it.update_images_at},
                                   {"update.undo_image_first", &it.undo_first},
                                   {"row.header_size", &it.row_header},
                                   {"row.flags_at", &it.row_flags_at},
                                   {"row.length_at", &it.row_length_at},
                                   {"row.obid_at", &it.row_obid_at},
                                   {"row.compressed", &it.compressed_flags},
                                   {"row.huffman", &it.huffman_flags},
                                   {"page_set.part_at", &it.part_at},
                                   {"page_set.dictionary_at", &it.dictionary_at},
                                   {"subtypes.segment", &it.segment_subtype},
                                   {"subtypes.format_page_set", &it.reset_subtype}};
  for (const auto& [name, field] : {std::pair{"correlation", &it.correlation},
                                    {"authid", &it.authid},
                                    {"plan", &it.plan},
                                    {"connection_type", &it.connection_type},
                                    {"connection", &it.connection},
                                    {"luwid", &it.luwid}}) {
    keys[std::string("begin_ur.") + name + ".at"] = &field->at;
    keys[std::string("begin_ur.") + name + ".size"] = &field->size;
  }
  return keys;
}

}  // namespace

std::string_view BodyLayout::built_in() { return kProfile; }

BodyLayout::BodyLayout(std::string_view corrections) {
  constexpr u32 kLargest = 4096;
  const std::map<std::string, u32*> keys = keys_of(*this);
  for (const std::string_view text : {kProfile, corrections}) {
    for (const Setting& setting : read_settings(text)) {
      if (!keys.contains(setting.path())) {
        setting.fail("is no key of a layout. 'arclog layout' prints them");
      }
      *keys.at(setting.path()) = setting.whole(kLargest);
    }
  }
  require(std::max({entry_flags_at + 1, entry_row_at + 1, entry_obid_at + 2, 2U}) <= entry_size,
          "a field of the entry lies outside entry.size");
  require(std::max({update_offset_at, update_redo_at, update_undo_at}) + 2 <= update_images_at,
          "a field of the update lies among its images");
  require(std::max({row_flags_at + 1, row_length_at + 2, row_obid_at + 2}) <= row_header,
          "a field of the row lies outside row.header_size");
}

}  // namespace arclog::rows
