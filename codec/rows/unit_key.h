#pragma once

#include <unordered_map>

#include "codec/framing/log_record.h"

namespace arclog::rows {

/// A unit of recovery among those of several logs.
struct UnitKey {
  const void* log = nullptr;
  Rba unit;
  friend bool operator==(const UnitKey&, const UnitKey&) = default;

  struct Hash {
    size_t operator()(const UnitKey& key) const { return key.unit.low; }
  };
};

template <class Value>
using UnitMap = std::unordered_map<UnitKey, Value, UnitKey::Hash>;

}  // namespace arclog::rows
