#pragma once

#include <string>

#include "codec/base/bytes.h"

namespace arclog::rows {

/// A stretch of a record's body, which starts after its header.
struct Field {
  u32 at = 0;
  u32 size = 0;

  [[nodiscard]] u32 end() const { return at + size; }
  [[nodiscard]] Bytes in(Bytes body) const { return body.subspan(at, size); }
};

/// Where the bodies of Db2 for z/OS records have their fields. IBM maps them only in the macro
/// DSNDQJ00, so they are data. The built-in profile says what each is, and on what evidence.
struct BodyLayout {
  /// The built-in profile, with the values that `corrections` sets. A fault in that is
  /// Fault::damaged.
  explicit BodyLayout(std::string_view corrections = "");
  static std::string_view built_in();

  Field correlation;
  Field authid;
  Field plan;
  Field connection_type;
  Field connection;
  Field luwid;

  u32 least_page_header = 0;
  u32 most_page_header = 0;
  u32 page_point_at = 0;

  u32 entry_size = 0;
  u32 entry_flags_at = 0;
  u32 entry_row_at = 0;
  u32 entry_obid_at = 0;
  u32 operation_mask = 0;
  u32 insert_flags = 0;
  u32 delete_flags = 0;
  u32 moved_flags = 0;
  u32 capture_flags = 0;

  u32 update_offset_at = 0;
  u32 update_redo_at = 0;
  u32 update_undo_at = 0;
  u32 update_images_at = 0;
  u32 undo_first = 0;

  u32 row_header = 0;
  u32 row_flags_at = 0;
  u32 row_length_at = 0;
  u32 row_obid_at = 0;
  u32 compressed_flags = 0;
  u32 huffman_flags = 0;

  u32 part_at = 0;
  u32 dictionary_at = 0;

  u32 segment_subtype = 0;
  u32 reset_subtype = 0;
};

}  // namespace arclog::rows
