#include "codec/model/classes.h"

#include <map>
#include <numeric>

#include "codec/model/row_layout.h"

namespace arclog::model {
namespace {

constexpr size_t kMaxFixedClasses = 180;
constexpr size_t kMaxPools = (kMaxClasses - kMaxFixedClasses - Split::kForms) / 2;
constexpr u32 kMaxFixedLength = 448;
constexpr size_t kLongHeader = 200;
constexpr u32 kLeastFixedRows = 12;
constexpr u32 kLeastPoolRows = 12;
constexpr u32 kManyRows = 200;
constexpr size_t kPoolSample = 64;
constexpr u8 kNone = 255;

/// Shapes that agree in some of their attributes.
struct Group {
  std::vector<u32> shapes;
  u32 rows = 0;
};

/// Records of several lengths, which share a class or, if some fold, two.
struct Pool {
  std::vector<u32> shapes;
  u8 plain = kNone;
  u8 folded = kNone;
};

class Classifier {
 public:
  Classifier(const Split& split, Arena& arena)
      : split_(split),
        arena_(arena),
        class_of_shape_(split.shapes.size(), kNone),
        pool_of_shape_(split.shapes.size(), kNone) {}

  Classes run() {
    // The object is only what the framing believes. If it is noise, the steps without it take over.
    for (const bool by_object : {true, false}) {
      for (const Group& group : open_groups(by_object)) {
        add_fixed_classes(group);
      }
      for (Group& group : open_groups(by_object)) {
        if (group.rows >= (by_object ? 4 : 1) * kLeastPoolRows && pools_.size() < kMaxPools) {
          add_pool(std::move(group));
        }
      }
    }
    lay_out_pools();
    return assign();
  }

 private:
  [[nodiscard]] const Shape& shape(u32 index) const { return split_.shapes[index]; }

  static std::vector<Group> largest_first(auto&& groups) {
    std::vector<Group> sorted;
    sorted.reserve(groups.size());
    for (auto& [key, group] : groups) {
      sorted.push_back(std::move(group));
    }
    std::ranges::stable_sort(sorted, std::greater{}, &Group::rows);
    return sorted;
  }

  /// The shapes that have no class or pool yet, by form, type and perhaps object.
  [[nodiscard]] std::vector<Group> open_groups(bool by_object) const {
    std::map<std::tuple<u8, u32, u64>, Group> groups;
    for (u32 index = 0; index < split_.shapes.size(); ++index) {
      const Shape& next = shape(index);
      if (next.form != 0 && class_of_shape_[index] == kNone && pool_of_shape_[index] == kNone) {
        const u32 type = next.form == split_.typeless_form ? ~0U : next.type;
        Group& group = groups[{next.form, type, by_object ? next.object : 0}];
        group.shapes.push_back(index);
        group.rows += next.count;
      }
    }
    if (by_object) {
      // Where a type has very many objects, only the large ones are worth a class.
      std::map<u32, size_t> objects;
      for (const auto& [key, group] : groups) {
        ++objects[std::get<u32>(key)];
      }
      std::erase_if(groups, [&](const auto& entry) {
        return entry.second.rows < objects[std::get<u32>(entry.first)] * 4;
      });
    }
    return largest_first(groups);
  }

  u8 add_class(const RowLayout& layout, u8 form, bool closes) {
    classes_.push_back({layout, form, closes, 0});
    return static_cast<u8>(classes_.size() - 1);
  }

  /// A length that stands out in its group is a kind of record, not a size of text.
  void add_fixed_classes(const Group& group) {
    std::map<u32, Group> by_length;
    for (const u32 index : group.shapes) {
      // Behind a long header, a pool would leave all of the data to the text.
      const size_t header = split_.forms[shape(index).form].size();
      if (shape(index).length <= kMaxFixedLength || header >= kLongHeader) {
        Group& same = by_length[shape(index).length];
        same.shapes.push_back(index);
        same.rows += shape(index).count;
      }
    }
    std::map<u32, u32> rows_of;
    for (const auto& [length, same] : by_length) {
      rows_of[length] = same.rows;
    }
    // Sizes of text shade into each other, in steps of up to a word.
    const auto near = [&](u32 from, u32 to, u32 rows) {
      return std::any_of(rows_of.lower_bound(from), rows_of.upper_bound(to),
                         [&](const auto& other) { return other.second * 3 > rows; });
    };
    u32 rest = group.rows;
    for (const Group& same : largest_first(by_length)) {
      const u32 length = shape(same.shapes[0]).length;
      const bool shades =
          near(length - 8, length - 1, same.rows) && near(length + 1, length + 8, same.rows);
      const bool stands_out = same.rows * (shades ? 2 : 3) > rest ||
                              (!shades && same.rows >= kManyRows && same.rows * 10 > rest);
      if (!stands_out || same.rows < kLeastFixedRows || classes_.size() == kMaxFixedClasses) {
        return;
      }
      const Shape& first = shape(same.shapes[0]);
      const u8 id = add_class({.copies = first.length > kMaxRowWidth ? u8{1} : u8{0},
                               .head = std::min(first.length, kMaxRowWidth)},
                              first.form, first.closes);
      for (const u32 index : same.shapes) {
        class_of_shape_[index] = id;
      }
      rest -= same.rows;
    }
  }

  void add_pool(Group group) {
    for (const u32 index : group.shapes) {
      pool_of_shape_[index] = static_cast<u8>(pools_.size());
    }
    pools_.push_back({std::move(group.shapes)});
  }

  /// Up to kPoolSample records of each pool, evenly spread.
  [[nodiscard]] std::vector<std::vector<Bytes>> sample_pools() const {
    const Arena::Scope scope(arena_);
    const std::span<u32> pooled = arena_.take<u32>(split_.records.count);
    size_t count = 0;
    for (u32 record = 0; record < split_.records.count; ++record) {
      pooled[count] = record;
      count += pool_of_shape_[split_.shape_of[record]] != kNone ? 1U : 0U;
    }
    std::vector<size_t> rows(pools_.size());
    for (size_t pool = 0; pool < pools_.size(); ++pool) {
      for (const u32 index : pools_[pool].shapes) {
        rows[pool] += shape(index).count;
      }
    }
    std::vector<size_t> due(pools_.size());
    std::vector<std::vector<Bytes>> samples(pools_.size());
    for (const u32 record : pooled.first(count)) {
      const u8 pool = pool_of_shape_[split_.shape_of[record]];
      due[pool] += kPoolSample;
      if (due[pool] >= rows[pool]) {
        due[pool] -= rows[pool];
        samples[pool].emplace_back(split_.data[record], split_.records.lengths[record]);
      }
    }
    return samples;
  }

  void lay_out_pools() {
    const std::vector<std::vector<Bytes>> samples = sample_pools();
    for (size_t index = 0; index < pools_.size(); ++index) {
      Pool& pool = pools_[index];
      const Shape& first = shape(pool.shapes[0]);
      const auto least_head = static_cast<u32>(split_.forms[first.form].size());
      const PoolLayouts layouts = learn_row_layouts(samples[index], least_head);
      pool.plain = add_class(layouts.plain, first.form, first.closes);
      if (layouts.folded) {
        pool.folded = add_class(*layouts.folded, first.form, first.closes);
      }
    }
  }

  Classes assign() {
    std::array<u8, Split::kForms> others{};
    for (size_t form = 0; form < others.size(); ++form) {
      const RowLayout layout{.copies = 1, .head = static_cast<u32>(split_.forms[form].size())};
      others[form] = add_class(layout, static_cast<u8>(form), false);
    }
    Buffer folded_of_shape(split_.shapes.size(), kNone);
    for (u32 index = 0; index < split_.shapes.size(); ++index) {
      u8& id = class_of_shape_[index];
      if (pool_of_shape_[index] != kNone) {
        const Pool& pool = pools_[pool_of_shape_[index]];
        id = shape(index).length >= classes_[pool.plain].layout.width() ? pool.plain : kNone;
        folded_of_shape[index] = pool.folded;
      }
      id = id == kNone ? others[shape(index).form] : id;
      classes_[id].rows += shape(index).count;
    }
    const MutableBytes class_of = arena_.take(split_.records.count);
    for (size_t record = 0; record < class_of.size(); ++record) {
      const u32 index = split_.shape_of[record];
      u8 id = class_of_shape_[index];
      if (const u8 folded = folded_of_shape[index];
          folded != kNone &&
          folds({split_.data[record], split_.records.lengths[record]}, classes_[folded].layout)) {
        --classes_[id].rows;
        ++classes_[id = folded].rows;
      }
      class_of[record] = id;
    }
    return without_empty(class_of);
  }

  [[nodiscard]] Classes without_empty(MutableBytes class_of) const {
    Classes result{{}, class_of};
    std::array<u8, kMaxClasses> renumbered{};
    for (size_t id = 0; id < classes_.size(); ++id) {
      renumbered[id] = static_cast<u8>(result.classes.size());
      if (classes_[id].rows != 0) {
        result.classes.push_back(classes_[id]);
      }
    }
    for (u8& id : class_of) {
      id = renumbered[id];
    }
    return result;
  }

  const Split& split_;
  Arena& arena_;
  Buffer class_of_shape_;
  Buffer pool_of_shape_;
  std::vector<ClassInfo> classes_;
  std::vector<Pool> pools_;
};

}  // namespace

Classes classify(const Split& split, Arena& arena) { return Classifier(split, arena).run(); }

}  // namespace arclog::model
