#pragma once

#include "tools/capture/store.h"

namespace arclog::capture {

/// Gives each wanted table a CD table with all its columns, and makes the others inactive. `wanted`
/// is as in a StreamRequest. Returns all registrations.
std::vector<Registration> register_tables(Store& store, State& state, const rows::Catalog& catalog,
                                          const std::vector<bool>& wanted,
                                          const std::function<void(const std::string&)>& note);

/// A decimal is text, since SQLite's numbers would round it.
inline std::string_view sqlite_type(rows::Type type) {
  return type == rows::Type::integer    ? "INTEGER"
         : type == rows::Type::floating ? "REAL"
         : is_hexadecimal(type)         ? "BLOB"
                                        : "TEXT";
}

inline bool is_same_table(const rows::Table& a, const rows::Table& b) {
  return a.schema == b.schema && a.name == b.name;
}

}  // namespace arclog::capture
