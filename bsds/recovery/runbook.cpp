#include "bsds/recovery/runbook.h"

#include <algorithm>

#include "bsds/recovery/jobs.h"
#include "bsds/text.h"

namespace arclog::bsds {
namespace {

constexpr u64 kBlockSize = 24576;       // IBM's default for archive logs.
constexpr u64 kBlocksPerCylinder = 30;  // On a 3390.
constexpr u64 kMostBasicCylinders = 4369;

/// As one word of a shell command, on one line.
std::string quoted_word(const std::string& text) {
  std::string word;
  bool plain = true;
  for (const char c : text) {
    const bool safe =
        std::isalnum(static_cast<u8>(c)) != 0 || std::string_view("./_-@").contains(c);
    plain = plain && safe;
    word += safe || c == ' ' || static_cast<u8>(c) >= 0xA0
                ? std::string{c}
                : fmt::format("\\x{:02x}", static_cast<u8>(c));
  }
  return plain ? word : fmt::format("$'{}'", word);
}

std::string shell_word(const Path& path) {
  return quoted_word(path.is_absolute() ? path : Path(".") / path);
}

/// A note may quote a file's name, which must not become markup.
std::string plain_text(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    shown += std::string_view("\\`*_<>[]|&").contains(c) ? std::string{'\\', c}
                                                         : std::string{is_blank(c) ? ' ' : c};
  }
  return shown;
}

std::string utc(Time time) {
  std::string text = to_string(time);
  text[text.find('T')] = ' ';
  text.pop_back();
  return text + " UTC";
}

class RunbookWriter {
 public:
  RunbookWriter(const MemberPlan& member, const RecoveryPlan& plan, const RecoveryRequest& request)
      : member_(member),
        plan_(plan),
        request_(request),
        bsds_(*member.listed),
        label_(bsds_.label()) {}

  std::string write() {
    opening();
    recovery_point();
    remarks();
    uploads();
    job();
    restart();
    return std::move(text_);
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> form, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), form, std::forward<Values>(values)...);
    text_ += '\n';
  }

  void heading(std::string_view title) { line("\n## {}. {}\n", ++steps_, title); }
  [[nodiscard]] std::string rba(Rba value) const { return format_rba(value, bsds_.digits); }

  void opening() {
    line("# Disaster recovery of {}", label_);
    heading("Did the active logs survive?");
    line(
        "**If they did, on mirrored or undamaged disks, stop here** and restart Db2 with them. "
        "This procedure\n"
        "replaces the active logs with empty ones, and so loses every commit after {}.\n"
        "Go on only if these are lost, or hold nothing newer than the archives:\n",
        utc(member_.point));
    for (const LogCopy& copy : bsds_.copies) {
      for (const LogEntry& entry : copy.actives) {
        line("- `{}`", entry.name);
      }
    }
    line(
        "\nA step marked **[recalled]** rests on facts that could not be checked against IBM's "
        "documents. No\n"
        "job from arclog has been run on a real Db2. Check those steps against the manual for your "
        "release.");
  }

  void recovery_point() {
    heading("Confirm the recovery point");
    line("| | |\n|---|---|");
    line("| {} | {} |", member_.why_quiet.empty() ? "Recovery point" : "Last log record",
         utc(member_.point));
    if (request_.to_time) {
      line("| Asked for | {} |", utc(*request_.to_time));
    }
    if (member_.why_quiet.empty()) {
      line("| Restart record | `{}` |", restart_record(member_));
    } else {
      line("| Restart record | None, since {} |", member_.why_quiet);
    }
    line("| End of the archives | RBA `{}` |", rba(member_.log_end));
    line("| Checkpoint | RBA `{}`{} |", rba(member_.checkpoint.begin),
         member_.checkpoint.time ? ", " + utc(*member_.checkpoint.time) : "");
    line("\nTimes are the store clock read as UTC, with no leap seconds removed.");
    if (bsds_.sharing) {
      line(
          "The whole group restarts at one LRSN: the time that was asked for, or else the lowest "
          "member's end\n"
          "LRSN minus 1. **[recalled]**");
    } else if (request_.to_time) {
      line("ENDTIME is written in UTC, to a tenth of a second. **[recalled]**");
    }
    units();
  }

  void units() {
    constexpr std::array kOutcomes{"In flight: backed out", "In doubt: its coordinator decides",
                                   "In commit: completed", "In abort: backed out",
                                   "Open since an earlier archive: see DSN1LOGP"};
    line("\nUnits of recovery in flight at that point: {}.", member_.units.size());
    if (!member_.units.empty()) {
      line("\n| URID | Began | At restart |\n|---|---|---|");
    }
    for (const OpenUnit& unit : member_.units) {
      line("| `{}` | {} | {} |", to_string(unit.urid), unit.began ? utc(*unit.began) : "Earlier",
           kOutcomes.at(static_cast<size_t>(unit.state)));
    }
    line(
        "\nA unit that wrote nothing to the archives at hand is not shown. DSN1LOGP with "
        "`SUMMARY(ONLY)` from the\n"
        "checkpoint shows all of them.");
  }

  void remarks() {
    if (member_.notes.empty() && plan_.notes.empty()) {
      return;
    }
    heading("Read these remarks");
    for (const Notes* notes : {&plan_.notes, &member_.notes}) {
      for (const std::string& note : *notes) {
        line("- {}.", plain_text(note));
      }
    }
  }

  void uploads() {
    heading("Put the archives on the host");
    line("First restore the ICF catalog and the Db2 libraries. Do not run DSNTIJID.\n");
    const auto is_wrapped = [](const Upload& upload) {
      return upload.file->label.wrapper != transfer::Wrapper::none;
    };
    const auto is_packed = [&](const Upload& upload) {
      return upload.file->compressed || is_wrapped(upload);
    };
    if (std::ranges::any_of(member_.uploads, is_packed)) {
      line("Unpack these files:\n");
      for (const Upload& upload : member_.uploads) {
        if (const Path& path = upload.file->path;
            !request_.remote_vault.empty() &&
            path.native().starts_with(request_.remote_vault.native())) {
          const Path source = path.lexically_relative(request_.remote_vault).parent_path();
          const std::string dsname = fmt::format("'{}'", upload.entry->name);
          line("    arclog restore --vault '{}' {}-- {} {}", request_.remote_vault.string(),
               source.empty() ? "" : "--source " + quoted_word(source) + " ",
               quoted_word(path.stem()),
               is_wrapped(upload) ? "wrapped && arclog unwrap wrapped -o " + dsname : dsname);
        } else if (is_packed(upload)) {
          line("    arclog {} {} -o '{}'", is_wrapped(upload) ? "unwrap" : "decompress",
               shell_word(upload.file->path), upload.entry->name);
        }
      }
      line("");
    }
    line(
        "Upload each in binary, with `DSORG=PS RECFM=FB LRECL=4096 BLKSIZE={}`. The record length "
        "and the\n"
        "default block size are documented, and the record format is **[recalled]**.\n",
        kBlockSize);
    line(
        "| Data set | File | Bytes | Cylinders | Volume | Unit | Catalogued | Needed for "
        "|\n|---|---|--:|--:|---|---|---|---|");
    for (const auto& [file, entry, copy, volumes, for_restart] : member_.uploads) {
      const u64 cylinders =
          round_up(file->size, kBlockSize * kBlocksPerCylinder) / (kBlockSize * kBlocksPerCylinder);
      line("| `{}` | {} | {} | {}{} | {} | {} | {} | {} |", entry->name,
           plain_text(file->path.string()), file->size, cylinders,
           cylinders > kMostBasicCylinders ? ", DSNTYPE=LARGE" : "", volumes, entry->unit,
           entry->catalogued ? "Yes" : "No",
           for_restart ? "The restart"
           : file->rbas.value_or(Range<Rba>{}).first < member_.checkpoint.begin
               ? "RECOVER"
               : "Nothing: it is past the point");
    }
    line(
        "\nDb2 finds a catalogued data set on any volume, and any other only on the one shown. "
        "**[recalled]**");
    if (std::ranges::any_of(member_.uploads,
                            [](const Upload& upload) { return upload.copy == 2; })) {
      line("Some of these are copy 2, so set `ARC2FRST=YES`. **[recalled]**");
    }
    line(
        "\nRestore and catalog the BSDS copy `{}` too, with the attributes that it had at the "
        "source.\n"
        "It must be the very copy whose listing was given.",
        member_.source);
  }

  void job() {
    const Target& target = member_.target;
    heading(fmt::format("Run `{}.jcl`", label_));
    line("Db2 must be stopped.{}{}\n",
         request_.site.job_card.empty() ? " Replace the job card." : "",
         request_.site.libraries.empty()
             ? " Add a STEPLIB for SDSNLOAD unless it is in the link list."
             : "");
    line("| Step | Effect |\n|---|---|");
    line("| CHECK | Looks for the BSDS copy in the catalog |");
    line(
        "| BACKUP | Renames any existing BSDS or active log, as `{}` to `{}`. It stops if that "
        "name is taken, so a "
        "second run cannot lose a backup **[recalled]** |",
        target.bsds[0], backup_name(target.bsds[0]));
    line("| RESTORE | Defines `{}` and `{}`, and fills them by REPRO |", target.bsds[0],
         target.bsds[1]);
    line("| ACTIVE | Defines {} active logs of {} MB each{} **[recalled]** |",
         target.active_logs.names[0].size() + target.active_logs.names[1].size(),
         target.active_logs.megabytes,
         target.active_logs.volumes.empty() ? ", with no volumes, which needs SMS" : "");
    line("| CHANGE | Runs the statements in `{}.dsnju003.txt` on both BSDSs **[recalled]** |",
         label_);
    line("| PRINT | Prints the new BSDS |");
    line(
        "\nEvery step must end with return code 0. Download the output of PRINT and compare it. "
        "Only the\n"
        "timestamps, the entries' dates and the wording of records should differ:\n");
    line("    arclog bsds diff '{}.inventory.json' LISTING", label_);
    line(
        "\nIf this site has other network names or ports, change them now with a DDF statement. "
        "**[recalled]**");
  }

  void restart() {
    heading("Restart and recover");
    if (bsds_.sharing) {
      line(
          "- Force the group's old connections and structures out of the coupling facility. "
          "**[recalled]**");
      line(
          "- Finish the jobs of all members before you start any. Start each member itself: a peer "
          "cannot\n"
          "  restart one whose BSDS was changed.");
    }
    line(
        "- Set `SITETYP=RECOVERYSITE` and `DEFER ALL`, and start Db2 with `ACCESS(MAINT)`. "
        "**[recalled]**");
    if (member_.why_quiet.empty()) {
      line(
          "- Db2 asks whether to truncate the log. Reply Y only if it shows the point above. "
          "**[recalled]**");
    }
    line("- Recover the catalog and the directory, and then the user data. **[recalled]**");
    heading("Refill the CDDS");
    line(
        "If the site uses a compression dictionary data set, it may now hold dictionaries from "
        "after the recovery\n"
        "point. Issue `-STOP CDDS`, define it again, and issue `-START CDDS`. **[recalled]** Then "
        "run\n"
        "`REORG TABLESPACE name INITCDDS YES` for each table space with `DATA CAPTURE CHANGES`. "
        "That writes the\n"
        "current dictionaries and reorganizes nothing.");
  }

  const MemberPlan& member_;
  const RecoveryPlan& plan_;
  const RecoveryRequest& request_;
  const Bsds& bsds_;
  std::string label_;
  std::string text_;
  unsigned steps_ = 0;
};

}  // namespace

std::string write_runbook(const MemberPlan& member, const RecoveryPlan& plan,
                          const RecoveryRequest& request) {
  return RunbookWriter(member, plan, request).write();
}

}  // namespace arclog::bsds
