#pragma once

#include "bsds/inventory.h"

namespace arclog::bsds {

inline constexpr size_t kLeastMaxarch = 10;

/// Where new archives lie on the host. What is empty is found elsewhere.
struct Placement {
  std::string volume;
  std::string unit;
  std::optional<bool> catalogued;
  unsigned copy = 0;

  /// Takes from `other` what this lacks.
  void fill_from(const Placement& other);
};

/// Data sets that the recovery job defines. What is empty follows the listing.
struct Allocation {
  std::array<std::vector<DataSetName>, 2> names;  ///< For each copy.
  std::vector<std::string> volumes;
  u32 megabytes = 0;
};

struct MemberSite {
  Allocation bsds;
  DataSetName bsds_source;  ///< The copy that the BSDSs are restored from.
  Allocation active_logs;
  Placement archives;
};

/// The contents of a site file. All of it is safe to write into JCL.
struct Site {
  std::vector<std::string> job_card;
  std::vector<DataSetName> libraries;
  std::optional<size_t> maxarch;
  MemberSite common;
  std::map<std::string, MemberSite> members;  ///< Each includes `common`.

  [[nodiscard]] const MemberSite& of(const Bsds& bsds) const;
};

/// From TOML. An unknown key or a bad value is Fault::damaged, with its line.
Site parse_site(std::string_view text);

}  // namespace arclog::bsds
