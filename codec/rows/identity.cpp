#include "codec/framing/ibmi/entry.h"
#include "codec/framing/luw/record.h"
#include "codec/rows/change.h"

namespace arclog::rows {

std::optional<Identity> identity_of(const LogRecord& record) {
  if (family_of(record.format) == Family::ibmi) {
    const ibmi::Entry entry(record);
    return Identity{entry.program(), entry.user(), entry.job(), entry.system()};
  }
  std::string authid = family_of(record.format) == Family::luw ? luw::authid_of(record) : "";
  return authid.empty() ? std::nullopt : std::optional(Identity{.authid = std::move(authid)});
}

std::optional<Operation> operation_of(const LogRecord& record) {
  if (record.role != Role::change) {
    return std::nullopt;
  }
  const bool is_luw = family_of(record.format) == Family::luw;
  return (is_luw ? record.subtype == luw::kUpdate : ibmi::kind_of(record) == ibmi::kind("RUP"))
             ? Operation::update
         : (is_luw ? record.subtype == luw::kDelete || record.subtype == luw::kDeleteToEmpty
                   : ibmi::kind_of(record) == ibmi::kind("RDL"))
             ? Operation::remove
             : Operation::insert;
}

}  // namespace arclog::rows
