#include "tools/capture/state.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bsds/values.h"
#include "codec/base/error.h"

namespace arclog {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rba, high, low)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lrsn, high, low)

namespace rows {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark::Place, from, lrsn)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark, places, memory)
}  // namespace rows

namespace capture {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State::Member, done, print, next)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Seq, point, step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State::File, path, size, print, open)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, id, hold, format, family, had_all_tables, is_group, first,
                                   all_from, last, synchpoint, reached, members, generation,
                                   restart, receiver_number, receiver, file, stopped)

std::string to_string(const Seq& seq) {
  return fmt::format("{}{:012X}", to_string(seq.point), seq.step);
}

std::optional<Seq> parse_seq(std::string_view text) {
  const std::optional<Rba> point =
      text.size() == 32 ? bsds::parse_rba(text.substr(0, 20)) : std::nullopt;
  const std::optional<Rba> step = point ? bsds::parse_rba(text.substr(20)) : std::nullopt;
  return point && step ? std::optional(Seq{*point, step->low}) : std::nullopt;
}

std::string to_text(const State& state) {
  return nlohmann::json(state).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

State parse_state(std::string_view text) try {
  return nlohmann::json::parse(text);
} catch (const nlohmann::json::exception&) {
  throw Error(Fault::damaged, "the row in ARCLOG_STATE is damaged");
}

}  // namespace capture
}  // namespace arclog
