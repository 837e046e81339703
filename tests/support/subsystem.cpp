#include "tests/support/subsystem.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <ranges>
#include <set>

namespace arclog::test {
namespace {

constexpr u64 kSecond = u64{1'000'000} << 12;

std::tm calendar(u64 clock) {
  constexpr i64 kFrom1900To1970 = 2'208'988'800;
  return fmt::gmtime(static_cast<i64>(clock / kSecond) - kFrom1900To1970);
}

std::string listed_time(u64 clock) {
  return fmt::format("{:%Y.%j  %H:%M:%S}.{}", calendar(clock), clock % kSecond * 10 / kSecond);
}

std::string entry(const Subsystem& system, const SimulatedArchive& log, const std::string& name,
                  const std::string& facts) {
  std::string text = fmt::format(" {}   {}   {:%Y.%j}   DSN={}\n", system.rba(log.start),
                                 system.rba(log.end), calendar(log.last_clock), name);
  const std::string times = listed_time(log.first_clock) + "   " + listed_time(log.last_clock);
  return text + (system.sharing ? fmt::format("   {}   {}    7:47    {}\n   {}\n",
                                              system.lrsn(log.first_clock),
                                              system.lrsn(log.last_clock), facts, times)
                                : fmt::format("   {}    7:47    {}\n", times, facts));
}

std::string header(const Subsystem& system) {
  std::string text = fmt::format(
      "1*  LOG MAP OF THE BSDS DATA SET BELONGING TO MEMBER '{:8}' OF GROUP '{:8}'.  *\n"
      " LOG MAP OF BSDS DATA SET COPY 1, DSN={}.BSDS01\n"
      "      DATA SHARING MODE IS {}\n"
      "      SYSTEM TIMESTAMP   - DATE=2027.001  LTIME= 7:47:00.00\n"
      "      VSAM CATALOG NAME=DSNCAT\n"
      "      HIGHEST RBA WRITTEN       {}  {}\n"
      "      HIGHEST RBA OFFLOADED     {}\n",
      system.sharing ? system.name : "NO NAME", system.sharing ? "DSNGRP" : "NO NAME", system.name,
      system.sharing ? "ON" : "OFF", system.rba(system.archives.back().end),
      listed_time(system.archives.back().last_clock), system.rba(system.archives.back().start - 1));
  text +=
      system.members.empty() ? "" : " THIS BSDS HAS MEMBER RECORDS FOR THE FOLLOWING MEMBERS:\n";
  for (size_t at = 0; at < system.members.size(); ++at) {
    text += fmt::format(
        "   MEMBER NAME: {0}\n     MEMBER ID: {1}\n     GROUP NAME: DSNGRP\n"
        "     BSDS COPY 1 DATA SET NAME: {0}.BSDS01\n     BSDS COPY 2 DATA SET NAME: {0}.BSDS02\n",
        system.members[at], at + 1);
  }
  return text;
}

}  // namespace

std::string time_of(u64 clock) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z", calendar(clock), clock % kSecond >> 12);
}

Subsystem Subsystem::of(std::string name, const Dialect& dialect, const BankOptions& options,
                        size_t count) {
  Subsystem system{
      .name = std::move(name), .extended = dialect.extended, .sharing = dialect.member != 0};
  const Db2zWriter log = bank_log(dialect, options);
  const size_t size = round_up(log.bytes().size() / count, 4096);
  for (size_t at = 0; at < log.bytes().size(); at += size) {
    const Bytes part = Bytes(log.bytes()).subspan(at, std::min(size, log.bytes().size() - at));
    system.archives.push_back({static_cast<u32>(4711 + at / size),
                               log.start_rba() + at,
                               log.start_rba() + at + part.size() - 1,
                               0,
                               0,
                               {part.begin(), part.end()}});
  }
  std::set<u64> open;
  for (const WrittenRecord& record : log.records()) {
    SimulatedArchive& archive = system.archives[record.offset / size];
    archive.last_clock = dialect.extended ? record.clock : record.clock >> 16 << 16;
    archive.first_clock = archive.first_clock != 0 ? archive.first_clock : archive.last_clock;
    if (record.type == 0x0010'0001) {
      system.checkpoints.push_back({log.start_rba() + record.offset});
    } else if (record.type == 0x0010'0002) {
      system.checkpoints.back().end = log.start_rba() + record.offset;
      system.checkpoints.back().clock = record.clock;
    } else if (record.type == 0x0020'0001) {
      open.insert(record.urid);
    } else if (record.type == 0x0020'0010 || record.type == 0x0020'0040) {
      open.erase(record.urid);
    }
  }
  system.in_flight = {open.begin(), open.end()};
  return system;
}

Subsystem Subsystem::on_paper(size_t count) {
  Subsystem system;
  for (u64 at = 0; at < count; ++at) {
    const u64 clock = 0xC000'0000'0000'0000 + at * 3600 * kSecond;
    system.archives.push_back({static_cast<u32>(at + 1), (at + 1) << 32, ((at + 2) << 32) - 1,
                               clock, clock + 3599 * kSecond});
  }
  const SimulatedArchive& last = system.archives.back();
  system.checkpoints = {{last.start + 100, last.start + 900, last.first_clock}};
  return system;
}

std::string Subsystem::dsname(size_t archive, unsigned copy) const {
  return fmt::format("{}.ARCHLOG{}.A{:07}", name, copy, archives.at(archive).number);
}

std::string Subsystem::rba(u64 value) const {
  return fmt::format("{:0{}X}", value, extended ? 20 : 12);
}

std::string Subsystem::lrsn(u64 clock) const {
  return extended ? fmt::format("00{:016X}00", clock) : fmt::format("{:012X}", clock >> 16);
}

std::string Subsystem::listing() const {
  std::string text = header(*this);
  for (const unsigned copy : {1U, 2U}) {
    text += fmt::format(
        "0ACTIVE LOG COPY {} DATA SETS\n START RBA/TIME  END RBA/TIME  DATE/LTIME DATA SET "
        "INFORMATION\n ------ ------\n",
        copy);
    for (size_t at = archives.size() - std::min<size_t>(archives.size(), 2); at < archives.size();
         ++at) {
      text +=
          entry(*this, archives[at], fmt::format("{}.LOGCOPY{}.DS0{}", name, copy, at % 2 + 1),
                at + 1 == archives.size() ? "STATUS=TRUNCATED, NOTREUSABLE" : "STATUS=REUSABLE");
    }
    text += fmt::format("0ARCHIVE LOG COPY {} DATA SETS\n", copy);
    for (size_t at = 0; at + 1 < archives.size(); ++at) {
      text +=
          entry(*this, archives[at], dsname(at, copy), fmt::format("VOL=ARC00{} UNIT=SYSDA", copy));
      text += "                                    CATALOGUED\n";
    }
  }
  text += "1        CHECKPOINT QUEUE\n";
  for (const SimulatedCheckpoint& checkpoint : std::views::reverse(checkpoints)) {
    text += fmt::format(
        "0     TIME OF CHECKPOINT     {:%H:%M:%S %B %d, %Y}\n      BEGIN CHECKPOINT RBA   {}\n"
        "      END CHECKPOINT RBA     {}\n      END CHECKPOINT LRSN    {}\n{}",
        calendar(checkpoint.clock), rba(checkpoint.begin), rba(checkpoint.end),
        lrsn(checkpoint.clock), checkpoint.shutdown ? "      SHUTDOWN CHECKPOINT\n" : "");
  }
  return text + sections +
         "0DSNJ200I DSNJU004 PRINT LOG UTILITY PROCESSING COMPLETED SUCCESSFULLY\n";
}

std::string Subsystem::listcat() const {
  std::string text = fmt::format("1IDCAMS  SYSTEM SERVICES\n0\n   LISTCAT LEVEL({}) ALL\n", name);
  for (const unsigned copy : {1U, 2U}) {
    for (size_t at = 0; at + 1 < archives.size(); ++at) {
      text += fmt::format(
          "0NONVSAM ------- {}\n      IN-CAT --- CATALOG.USER\n      HISTORY\n"
          "        DATASET-OWNER-----(NULL)     CREATION--------2027.001\n"
          "        RELEASE----------------2     EXPIRATION------0000.000\n      VOLUMES\n"
          "        VOLSER------------{}     DEVTYPE------X'3010200F'     FSEQN------------------0\n"
          "      ASSOCIATIONS--------(NULL)\n      ATTRIBUTES\n",
          dsname(at, copy), at % 3 == 0 ? "MIGRAT" : "ARC001");
    }
  }
  return text + fmt::format(
                    "0         THE NUMBER OF ENTRIES PROCESSED WAS:\n             NONVSAM "
                    "-------------{0}\n"
                    "             TOTAL ---------------{0}\n"
                    "0IDC0001I FUNCTION COMPLETED, HIGHEST CONDITION CODE WAS 0\n",
                    2 * (archives.size() - 1));
}

std::string Subsystem::dsnj003i(size_t archive) const {
  const SimulatedArchive& log = archives.at(archive);
  return fmt::format(
      "DSNJ003I  -{} DSNJOFF3 FULL ARCHIVE LOG VOLUME  417\nDSNAME={},\nSTARTRBA={}, ENDRBA={},\n{}"
      "UNIT=TAPE, COPY1VOL=T0{}, VOLSPAN=00, CATLG=NO\n",
      name, dsname(archive), rba(log.start), rba(log.end),
      sharing
          ? fmt::format("STARTLRSN={}, ENDLRSN={},\n", lrsn(log.first_clock), lrsn(log.last_clock))
          : "",
      log.number % 10000);
}

void Subsystem::write(const std::string& folder) const {
  const auto save = [&](const std::string& file, std::string_view bytes) {
    std::ofstream out(std::filesystem::path(folder) / file, std::ios::binary);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out << bytes << std::flush;
  };
  std::filesystem::create_directories(folder);
  for (size_t at = 0; at < archives.size(); ++at) {
    if (const Buffer& bytes = archives[at].bytes; !bytes.empty()) {
      save(dsname(at), std::string(bytes.begin(), bytes.end()));
    }
  }
  save(name + ".dsnju004.txt", listing());
  save(name + ".listcat.txt", listcat());
}

}  // namespace arclog::test
