#pragma once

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
/// DSNDQJ00, so docs/db2z.md gives the evidence for each.
struct BodyLayout {
  // Begin-UR: recalled.
  Field correlation{18, 12};
  Field authid{30, 8};
  Field plan{46, 8};
  Field connection_type{54, 8};
  Field connection{62, 8};
  Field luwid{70, 24};

  // Data page change: from one real record in the basic format.
  u32 least_page_header = 18;
  u32 most_page_header = 64;
  u32 entry_size = 8;
  u32 entry_flags_at = 2;
  u32 entry_row_at = 3;
  u32 entry_obid_at = 4;
  u8 operation_mask = 0x60;
  u8 insert_flags = 0x40;
  u8 delete_flags = 0x20;
  u8 moved_flags = 0x60;
};

}  // namespace arclog::rows
