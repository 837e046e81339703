#pragma once

#include "bsds/inventory.h"
#include "tools/vault/contents.h"

// How much room the archives take, and will take.
namespace arclog::vault {

struct Usage {
  u64 count = 0;  ///< Of files or, by type and object, of records.
  u64 size = 0;
  u64 stored = 0;

  Usage& operator+=(const Usage& other) {
    *this = {count + other.count, size + other.size, stored + other.stored};
    return *this;
  }
  [[nodiscard]] i64 saved() const { return static_cast<i64>(size - stored); }
};

struct Share {
  std::string name;
  u32 copy = 0;  ///< 0 for WAL, which has none.
  Usage usage;
  std::string log;     ///< For an object: the log or the group that it is written to.
  std::string detail;  ///< For an object: its ids and tables.
};

struct Wrap {
  u64 entries = 0;  ///< In the fullest copy.
  u64 maxarch = 0;
  bool listed = false;       ///< Whether a log map gave the entries. If not, they are the vault's.
  std::optional<Time> date;  ///< When the oldest entry is overwritten. Nothing if it is full now.
  std::optional<double> days;  ///< How far back a full BSDS reaches.
};

/// The stretch without a gap that ends with a log's newest archive.
struct Window {
  std::string log;
  u32 member = 0;
  Range<Rba> rbas;
  std::optional<Range<Time>> times;
  u64 gaps = 0;  ///< Before it.
  std::optional<Wrap> wrap;
};

struct Growth {
  Range<Time> measured;
  double archives = 0;  ///< These are for each day.
  double size = 0;
  double stored = 0;
  std::optional<Time> disk_full;  ///< If nothing expires.
};

/// What keeping the log for so long takes, at the present rate.
struct Cost {
  u64 days = 0;
  double size = 0;
  double stored = 0;
};

struct SpaceReport {
  std::string subject;
  Time made;
  bool has_stored = true;  ///< A log map gives only the original sizes.
  u64 archives = 0;
  Usage total;  ///< Of all files.
  Usage companions;
  u64 parity_size = 0;
  std::optional<u64> free_size;
  std::vector<Share> members;
  std::vector<Share> days;
  std::vector<Share> types;    ///< The largest first.
  std::vector<Share> objects;  ///< The largest first.
  std::vector<Window> windows;
  std::optional<Growth> growth;
  std::vector<Cost> costs;
  std::vector<std::string> unreadable;  ///< They count with their stored sizes alone.

  [[nodiscard]] i64 saved() const { return total.saved() - static_cast<i64>(parity_size); }
};

struct ObjectTitle {
  std::string space;  ///< Database and table space, if the catalog gives them.
  std::vector<std::string> tables;
};

struct SpaceOptions {
  Time now;
  std::vector<u64> retentions;
  u64 maxarch = 0;
  std::map<u64, ObjectTitle> catalog;  ///< By DBID, shifted 32 bits up, and PSID.
  bsds::Inventory maps;                ///< For a vault, if empty: its own newest listings.
  std::function<void(const Contents&)> on_contents{};
};

/// From the CSV of a catalog query with DBID, PSID and TBNAME.
std::map<u64, ObjectTitle> read_titles(std::string_view csv);

SpaceReport vault_space(const Vault& vault, const SpaceOptions& options, const Workers& workers);
SpaceReport listed_space(const SpaceOptions& options);

}  // namespace arclog::vault
