#pragma once

#include "codec/reader/reader.h"
#include "codec/rows/db2z/body_layout.h"
#include "codec/rows/dictionary_store.h"

namespace arclog::rows {

struct Harvest {
  size_t added = 0;
  size_t known = 0;
  std::vector<std::string> problems;
};

/// Puts the replaced dictionaries that the logs carry into the store: for good, or with `saves`
/// unset for this process. Of a compressed archive it decodes only the blocks that have one.
Harvest harvest(const reader::Logs& logs, const BodyLayout& layout, DictionaryStore& store,
                bool saves, FileSystem& files);

}  // namespace arclog::rows
