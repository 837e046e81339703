#pragma once

#include <optional>

#include "codec/base/records.h"
#include "codec/model/column_coder.h"

namespace arclog::model {

inline constexpr size_t kMaxClasses = 255;
inline constexpr u32 kMaxRowWidth = 640;
/// Rows are turned into columns in squares of this size.
inline constexpr u32 kTile = 16;

/// Which bytes of a class's records form its row. The rest is text.
///
///     fixed      head
///     variable   head | text | foot
///     folded     head | text | middle | the same text | foot
struct RowLayout {
  u32 copies = 0;  ///< How often the text occurs: 0, 1 or 2, in the order above.
  u32 head = 0;
  u32 middle = 0;
  u32 foot = 0;

  [[nodiscard]] u32 width() const { return head + middle + foot; }
  [[nodiscard]] u32 text_size(u32 length) const { return (length - width()) >> (copies / 2); }
};

/// Every class has these columns before those of its row. They are known without being stored.
enum Derived : u8 {
  kPosition = 0,
  kTime = 8,
  kUnitId = 16,
  kLength = 24,
  kTextSize = 28,
  kFirstRowColumn = 32,
};

inline constexpr size_t kUnitLinks = 3;
inline constexpr size_t kKeyLinks = 2;
inline constexpr size_t kMaxKeyColumns = 4;

/// How a row finds the row that predicts it.
enum Link : u8 {
  kSelf = 0,
  kPrevious = 1,
  kFirstUnitLink = 2,                           ///< Its unit's latest row in a given class.
  kFirstKeyLink = kFirstUnitLink + kUnitLinks,  ///< The latest row of its class with its key.
  kLinks = kFirstKeyLink + kKeyLinks,
};

/// A field is stored as its difference from a field of a linked row. `target` and `source` are the
/// columns of their least significant bytes.
struct Prediction {
  u16 target = 0;
  u16 source = 0;
  u8 width = 0;
  u8 link = kSelf;
};

using Key = std::vector<u16>;

/// Columns that are stored together, each distinct value once.
struct Span {
  u16 first = 0;
  u16 width = 0;
};

struct Plan {
  std::array<u8, kUnitLinks> unit_classes{};
  std::array<Key, kKeyLinks> keys;
  std::vector<Prediction> predictions;  ///< Each needs only the ones before it.
  std::vector<Span> spans;
};

struct Member {
  u32 record;
  std::array<u32, kUnitLinks> unit_rows;
};

/// One class of records.
struct Table {
  RowLayout layout;
  bool closes = false;
  std::span<Member> members;  ///< Its rows, in log order.
  std::vector<Column> columns;
  Plan plan;

  [[nodiscard]] size_t rows() const { return members.size(); }
};

/// The classes of one block, and what their derived columns come from.
class Tables {
 public:
  Tables(const Records& records, Arena& arena) : records_(records), arena_(arena) {}

  /// Adds a class. Its members follow those of the class before in `members()`.
  void add(const RowLayout& layout, bool closes, size_t rows);

  [[nodiscard]] size_t size() const { return tables_.size(); }
  Table& operator[](size_t id) { return tables_[id]; }
  const Table& operator[](size_t id) const { return tables_[id]; }
  auto begin() { return tables_.begin(); }
  auto end() { return tables_.end(); }

  [[nodiscard]] std::span<Member> members() const { return members_.first(added_); }
  /// The index in `members()` of a class's first row.
  [[nodiscard]] u32 start(const Table& table) const {
    return static_cast<u32>(table.members.data() - members_.data());
  }
  [[nodiscard]] const Records& records() const { return records_; }
  [[nodiscard]] Arena& arena() const { return arena_; }

  /// From one byte of a field to the next more significant one.
  [[nodiscard]] int step() const { return records_.order == std::endian::big ? -1 : 1; }

  /// The class whose rows `link` leads to.
  [[nodiscard]] const Table& linked(const Table& table, u8 link) const {
    const bool by_unit = link >= kFirstUnitLink && link < kFirstKeyLink;
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): tables are never temporaries.
    return by_unit ? tables_[table.plan.unit_classes[link - kFirstUnitLink]] : table;
  }

  /// Writes the bytes that a column holds in the given rows.
  void gather(const Table& table, size_t column, std::span<const u32> rows, u8* out) const;

 private:
  const Records& records_;
  Arena& arena_;
  std::span<Member> members_ = arena_.take<Member>(records_.count);
  size_t added_ = 0;
  std::vector<Table> tables_;
};

/// Fills in every member's `unit_rows`, given each record's class and its unit's slot.
void link_units(Tables& tables, Bytes class_of, Bytes slot_of);

/// For each row from `first` on, the latest such row with the same key, or else the row before it.
std::span<const u32> link_by_key(const Table& table, const Key& key, size_t first, Arena& arena);

}  // namespace arclog::model
