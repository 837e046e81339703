#include "bsds/listing/map_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace arclog::bsds {
namespace {

bool is_rule(std::string_view text) {
  return text.find_first_not_of("-*= ") == std::string_view::npos;
}

/// What page breaks and sections bring that says nothing about the BSDS.
bool is_furniture(std::string_view text, const Words& words) {
  const auto page = std::ranges::find_if(words, [](std::string_view word) {
    return word == "PAGE" || word == "PAGE:" || word == "1PAGE";
  });
  return is_rule(text) || text.starts_with("START RBA") || text.starts_with("LTIME INDICATES") ||
         (page != words.end() && page + 1 != words.end() && parse_number(page[1])) ||
         (text.starts_with("NO ") && text.contains("DATA SETS DEFINED")) ||
         text == "NO CRCR RECORDS ARE ACTIVE" || text.contains("ACTIVE CRCR RECORD *") ||
         parse_spelt_time(text);
}

std::string_view first_word(std::string_view text) { return text.substr(0, text.find(' ')); }

bool is_unset(std::string_view text) {
  return text.empty() || text == "NOT SPECIFIED" || text == "(NULL)" || text == "NULL";
}

/// Any of the ways in which a listing may give a time.
std::optional<Time> parse_any_time(std::string_view text) {
  if (const std::optional<Lrsn> lrsn = parse_lrsn(text, Edge::start);
      lrsn && is_printed_value(text) && text.size() != 16) {
    return std::chrono::floor<Tenths>(lrsn->time());
  }
  const std::optional<Time> spelt = parse_spelt_time(text);
  return spelt ? spelt : parse_time(text);
}

}  // namespace

bool is_part_of_map(std::string_view text) {
  Words words;
  split(text, words);
  return (words.size() > 2 && is_printed_value(words[1]) && opens_entry(words)) ||
         squeeze(text).contains("BEGIN CHECKPOINT RBA");
}

bool MapReader::is_of_another(const Line& line) const {
  const std::string text = squeeze(line.text);
  if (text == banner_ || text == name_line_) {
    // Members without names have equal banners, but DSNJU004 ends each such map with a trailer.
    return false;
  }
  return text.contains("OF THE BSDS") ? !banner_.empty() || section_ != Section::header
                                      : !name_line_.empty() && section_ != Section::header;
}

void MapReader::read(const Line& line) {
  line_ = line;
  split(line.text, words_);
  if (words_.empty() || (section_ == Section::logs && read_entry())) {
    return;
  }
  squeezed_ = squeeze(line.text);
  if (read_heading() || read_title() || is_furniture(squeezed_, words_)) {
    return;
  }
  if (std::exchange(password_wraps_, words_.back() == "PASSWORD=") && !words_[0].contains('=')) {
    bsds_.ddf["PASSWORD"] = kHiddenPassword;
    words_.erase(words_.begin());
    if (words_.empty()) {
      return;
    }
    line_.text = {words_.front().begin(), words_.back().end()};
    squeezed_ = squeeze(line_.text);
  }
  const bool entry_like =
      (opens_entry(words_) && (words_[0] == "EMPTY" || continues_entry(words_))) ||
      (squeezed_.contains(" VOL=") && squeezed_.contains(" UNIT="));
  if (entry_like && stray_line_ != 0) {
    fail_at(stray_line_, fmt::format("this line is not understood, and log entries follow it at "
                                     "line {}. Remove it, or mend the section's title",
                                     line.number));
  }
  if (entry_like) {
    fail("a log entry stands outside the active and archive log sections");
  }
  const bool in_header = section_ == Section::header || section_ == Section::members;
  if (!(in_header && (read_header() || read_member())) && !read_checkpoint() && !read_restart() &&
      !read_settings()) {
    keep();
  }
}

bool MapReader::read_heading() {
  const Words parts = split_at(squeezed_, '\'');
  if (squeezed_.contains("LOG MAP OF THE BSDS")) {
    const auto named = [&](size_t at) {
      return at < parts.size() && trim(parts[at]) != "NO NAME" ? qualifier(trim(parts[at])) : "";
    };
    banner_ = squeezed_;
    bsds_.member = named(1);
    bsds_.group = named(3);
    return true;
  }
  const std::optional<std::string_view> rest = value("LOG MAP OF BSDS DATA SET COPY");
  if (rest && name_line_.empty()) {
    const size_t at = rest->find("DSN=");
    name_line_ = squeezed_;
    bsds_.copy = rest->starts_with('2') ? 2 : 1;
    bsds_.name = name(at == std::string_view::npos ? "" : trim(rest->substr(at + 4)));
  }
  return rest && squeezed_ == name_line_;
}

bool MapReader::read_title() {
  const std::optional<std::string_view> active = value("ACTIVE LOG COPY");
  if (const std::optional<std::string_view> rest = active ? active : value("ARCHIVE LOG COPY")) {
    const u32 copy = parse_number(first_word(*rest)).value_or(0);
    if (copy != 1 && copy != 2) {
      fail("a log has copies 1 and 2 only");
    }
    // After a page break, the title may come again in the middle of an entry.
    if (section_ != Section::logs || copy != copy_ || active.has_value() != active_) {
      enter(Section::logs);
      copy_ = copy;
      active_ = active.has_value();
    }
  } else if (value("THIS BSDS HAS MEMBER RECORDS")) {
    enter(Section::members);
  } else if (value("CONDITIONAL RESTART CONTROL RECORD")) {
    enter(Section::restarts);
  } else if (squeezed_.contains("DISTRIBUTED DATA FACILITY") ||
             squeezed_ == "COMMUNICATION RECORD") {
    enter(Section::ddf);
  } else if (value("CHECKPOINT QUEUE") || squeezed_ == "SYSTEM CCSIDS") {
    enter(Section::other);
  } else {
    return false;
  }
  return true;
}

bool MapReader::read_entry() {
  if (opens_entry(words_) && words_[0] != "LOG") {
    end_entry();
    entry_.emplace(line_.number, words_, active_);
    return true;
  }
  if (!continues_entry(words_)) {
    return false;
  }
  if (!entry_) {
    fail("this is the rest of a log entry whose first line, with DSN=, is missing");
  }
  entry_->add(line_.number, words_);
  return true;
}

bool MapReader::read_header() {
  if (value("DATA SHARING MODE")) {
    sharing_ = words_.back() == "ON";
  } else if (const auto catalog = value("VSAM CATALOG NAME=")) {
    bsds_.catalog = qualifier(*catalog);
  } else if (const auto written = value("HIGHEST RBA WRITTEN")) {
    bsds_.highest_written = rba(first_word(*written));
    bsds_.highest_written_time = parse_time(written->substr(first_word(*written).size()));
  } else if (const auto offloaded = value("HIGHEST RBA OFFLOADED")) {
    bsds_.highest_offloaded = rba(first_word(*offloaded));
  } else if (const auto delta = value("STCK TO LRSN DELTA")) {
    if (!is_printed_value(*delta)) {
      fail("the delta must have 12 or 20 hexadecimal digits");
    }
    bsds_.clock_delta = parse_lrsn(*delta, Edge::start);
  } else {
    return false;
  }
  return true;
}

bool MapReader::read_member() {
  const std::optional<std::string_view> host = value("HOST MEMBER NAME:");
  if (const std::optional<std::string_view> named = host ? host : value("MEMBER NAME:")) {
    enter(Section::members);
    bsds_.members.push_back({.name = qualifier(first_word(*named))});
  } else if (section_ != Section::members || bsds_.members.empty()) {
    return false;
  }
  Member& member = bsds_.members.back();
  if (const auto id = value("MEMBER ID:")) {
    const std::optional<u32> number = parse_number(first_word(*id));
    if (!number) {
      fail("a member's id must be a number");
    }
    member.id = *number;
  } else if (const auto group = value("GROUP NAME:")) {
    member.group = qualifier(*group);
  } else if (const auto first = value("BSDS COPY 1 DATA SET NAME:")) {
    member.bsds1 = name(*first);
  } else if (const auto second = value("BSDS COPY 2 DATA SET NAME:")) {
    member.bsds2 = name(*second);
  } else if (const auto state = value("MEMBER STATE:");
             state == "DEACTIVATED" || state == "DESTROYED") {
    member.state = state.value_or("");
  } else {
    return host || value("MEMBER NAME:");
  }
  return true;
}

bool MapReader::read_checkpoint() {
  const std::optional<std::string_view> time = value("TIME OF CHECKPOINT");
  const std::optional<std::string_view> begin = value("BEGIN CHECKPOINT RBA");
  if (time || (begin && (checkpoint_line_ == 0 || checkpoint_rbas_ != 0))) {
    enter(Section::other);
    end_checkpoint();
    checkpoint_line_ = line_.number;
  }
  const std::optional<std::string_view> lrsn = value("END CHECKPOINT LRSN");
  if (time) {
    const std::optional<Time> moment = parse_any_time(*time);
    if (!moment && !is_unset(*time)) {
      fail("the time of this checkpoint is not understood");
    }
    if (moment) {
      checkpoint_.time = std::chrono::floor<std::chrono::seconds>(*moment);
    }
  } else if (begin) {
    checkpoint_.begin = rba(*begin);
    checkpoint_rbas_ = 1;
  } else if (const auto end = value("END CHECKPOINT RBA")) {
    if (checkpoint_rbas_++ != 1) {
      fail("this checkpoint has no BEGIN CHECKPOINT RBA");
    }
    checkpoint_.end = rba(*end);
  } else if (const auto clock = lrsn ? lrsn : value("END CHECKPOINT STCK")) {
    if (!is_printed_value(*clock) || checkpoint_line_ == 0) {
      fail("the end of this checkpoint is not understood");
    }
    // Sixteen digits are the store clock itself.
    checkpoint_.lrsn = parse_lrsn(
        clock->size() == 16 ? fmt::format("{}00", *clock) : std::string(*clock), Edge::start);
  } else if (value("SHUTDOWN CHECKPOINT") && checkpoint_line_ != 0) {
    checkpoint_.shutdown = true;
  } else {
    return false;
  }
  return true;
}

bool MapReader::read_restart() {
  if (const auto id = value("CRCR IDENTIFIER")) {
    enter(Section::restarts);
    const std::optional<Rba> number = parse_rba(first_word(*id));
    bsds_.restarts.push_back({.id = static_cast<u32>(number.value_or(Rba{}).low & 0xFFFFFF)});
    return true;
  }
  if (section_ != Section::restarts || bsds_.restarts.empty()) {
    return false;
  }
  Restart& restart = bsds_.restarts.back();
  const std::string_view status =
      value("RECORD STATUS").value_or(value("PROCESSING STATUS").value_or(squeezed_));
  const auto set = [&]<class T>(std::string_view label, std::optional<T>& field, auto parse) {
    const std::optional<std::string_view> text = value(label);
    if (text && !is_unset(*text)) {
      field = parse(*text);
      if (!field) {
        fail("this value of a conditional restart record is not understood");
      }
    }
    return text.has_value();
  };
  const auto as_rba = [&](std::string_view text) { return rba(text); };
  const auto as_text = [](std::string_view text) { return std::string(text); };
  if (status == "CRCR ACTIVE" || status == "CRCR NOT ACTIVE") {
    restart.active = status == "CRCR ACTIVE";
    return true;
  }
  if (status.starts_with("FORWARD =") || status.starts_with("BACKOUT =")) {
    restart.forward = restart.forward && !status.contains("FORWARD = NO");
    restart.backout = restart.backout && !status.contains("BACKOUT = NO");
    return true;
  }
  return status.empty() || set("USE COUNT", restart.use_count, parse_number) ||
         set("STARTRBA", restart.start_rba, as_rba) || set("ENDRBA", restart.end_rba, as_rba) ||
         set("NEW CHECKPOINT RBA (CHKPTRBA)", restart.checkpoint_rba, as_rba) ||
         set("ENDLRSN", restart.end_lrsn, [](auto text) { return parse_lrsn(text, Edge::end); }) ||
         set("ENDTIME", restart.end_time, parse_any_time) ||
         set("SYSPITRT", restart.syspitrt, as_text) || set("SYSPITR", restart.syspitr, as_text);
}

bool MapReader::read_settings() {
  if (words_.size() == 4 && words_[2] == "=" &&
      (words_[0] == "ASCII" || words_[0] == "EBCDIC" || words_[0] == "UNICODE")) {
    enter(Section::other);
    bsds_.ccsids[fmt::format("{} {}", words_[0], words_[1])] = words_[3];
    return true;
  }
  const auto aliases = bsds_.ddf.find("ALIAS");
  if (section_ == Section::ddf && words_.size() == 1 && !squeezed_.contains('=') &&
      aliases != bsds_.ddf.end() && aliases->second.ends_with(',')) {
    aliases->second += squeezed_;
    return true;
  }
  const auto is_setting = [](std::string_view word) {
    return is_letter(word[0]) && word.contains('=');
  };
  if ((section_ != Section::ddf && !value("LOCATION=")) ||
      !std::ranges::all_of(words_, is_setting)) {
    return false;
  }
  enter(Section::ddf);
  for (const std::string_view word : words_) {
    const size_t sign = word.find('=');
    if (!is_unset(word.substr(sign + 1))) {
      bsds_.ddf[std::string(word.substr(0, sign))] = word.substr(sign + 1);
    }
  }
  return true;
}

void MapReader::keep() {
  if (section_ == Section::logs) {
    const auto unfinished = [&] { end_entry(); };
    concerning(fmt::format("line {} is not understood, and ends the entry before it", line_.number),
               unfinished);
    section_ = Section::other;
    stray_line_ = line_.number;
  }
  const bool in_member = section_ == Section::members && !bsds_.members.empty();
  const bool in_restart = section_ == Section::restarts && !bsds_.restarts.empty();
  (in_member                     ? bsds_.members.back().other
   : in_restart                  ? bsds_.restarts.back().other
   : section_ == Section::header ? bsds_.header
                                 : bsds_.other)
      .emplace_back(line_.text);
}

void MapReader::enter(Section section) {
  end_entry();
  section_ = section;
  stray_line_ = 0;
}

void MapReader::end_entry() {
  if (entry_) {
    digits_ = std::max(digits_, entry_->digits());
    LogCopy& log = bsds_.log(copy_);
    (active_ ? log.actives : log.archives).push_back(entry_->finish());
    entry_.reset();
  }
}

void MapReader::end_checkpoint() {
  if (checkpoint_line_ == 0) {
    return;
  }
  if (checkpoint_rbas_ != 2) {
    fail_at(checkpoint_line_, "this checkpoint lacks its begin or end RBA");
  }
  bsds_.checkpoints.push_back(std::exchange(checkpoint_, {}));
  checkpoint_line_ = checkpoint_rbas_ = 0;
}

Bsds MapReader::finish() {
  end_entry();
  end_checkpoint();
  bsds_.sharing = sharing_.value_or(!bsds_.member.empty());
  bsds_.digits = digits_ != 0 ? digits_ : kWideDigits;
  return std::move(bsds_);
}

std::optional<std::string_view> MapReader::value(std::string_view label) const {
  return after(squeezed_, label);
}

Rba MapReader::rba(std::string_view text) {
  if (!is_printed_value(text)) {
    fail("an RBA must have 12, 16 or 20 hexadecimal digits");
  }
  digits_ = std::max(digits_, static_cast<unsigned>(text.size()));
  return parse_rba(text).value_or(Rba{});
}

std::string MapReader::qualifier(std::string_view text) const {
  if (!text.empty() && !is_qualifier(text)) {
    fail("a member, group or catalog name has up to 8 letters, digits, @, # or $");
  }
  return std::string(text);
}

DataSetName MapReader::name(std::string_view text) const {
  const std::optional<DataSetName> parsed = DataSetName::parse(text);
  if (!parsed && !text.empty()) {
    fail(DataSetName::kRule);
  }
  return parsed.value_or(DataSetName());
}

void MapReader::fail(std::string_view problem) const {
  fail_at(line_.number, fmt::format("{}: {:.132}", problem, line_.text));
}

}  // namespace arclog::bsds
