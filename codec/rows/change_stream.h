#pragma once

#include "codec/reader/reader.h"
#include "codec/rows/change.h"
#include "codec/rows/db2z/body_layout.h"
#include "codec/rows/dictionary_store.h"

namespace arclog::rows {

struct StreamRequest {
  const reader::Logs& logs;
  reader::Selection range;
  const Catalog& catalog;
  /// By index. If it is empty all are wanted, and a table that the catalog lacks is undecodable.
  std::vector<bool> tables;
  const BodyLayout& layout;
  DictionaryStore& dictionaries;
  std::function<void(const reader::Problem&)> on_problem;
};

struct StreamEnd {
  /// The last record of each log.
  struct Point {
    std::string log;
    Rba position;
    Lrsn lrsn;
  };
  /// A unit with changes and no outcome: it is open at the end, or at a gap.
  struct Unfinished {
    u32 member;
    Rba unit;
    std::optional<Identity> who;
  };

  std::vector<Point> ends;
  std::vector<Unfinished> unfinished;
  std::optional<Lrsn> first;
};

/// Gives `sink` the committed changes: none that was aborted, or undone inside its unit. Memory
/// does not grow with the size of a unit or of a table.
StreamEnd stream_changes(const StreamRequest& request, ChangeSink& sink, FileSystem& files);

}  // namespace arclog::rows
