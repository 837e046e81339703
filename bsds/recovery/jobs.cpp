#include "bsds/recovery/jobs.h"

#include "codec/base/checksum.h"

namespace arclog::bsds {
namespace {

/// The name of a cluster's component, or an empty one if it would be too long.
DataSetName component(const DataSetName& cluster, std::string_view kind) {
  return DataSetName::parse(fmt::format("{}.{}", cluster, kind)).value_or(DataSetName());
}

class JobWriter {
 public:
  JobWriter(const Site& site, std::string_view purpose) : site_(site) {
    for (const std::string& card : site.job_card) {
      line("{}", card);
    }
    if (site.job_card.empty()) {
      line("//ARCLOG   JOB ,'ARCLOG',CLASS=A,MSGCLASS=X");
      line("//* REPLACE THE JOB CARD ABOVE WITH YOUR SITE'S.");
    }
    line("//* {}", purpose);
  }

  std::string finish() { return std::move(text_); }

  template <class... Values>
  void line(fmt::format_string<Values...> form, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), form, std::forward<Values>(values)...);
    text_ += '\n';
  }

  void step(std::string_view name, std::string_view program, std::string_view purpose) {
    line("//*\n//* {}", purpose);
    line("//{:8} EXEC PGM={}{}", name, program, std::exchange(first_, false) ? "" : ",COND=(0,NE)");
    for (size_t at = 0; program != "IDCAMS" && at < site_.libraries.size(); ++at) {
      data_set(at == 0 ? "STEPLIB" : "", "SHR", site_.libraries[at]);
    }
    line("//SYSPRINT DD SYSOUT=*");
  }

  void data_set(std::string_view dd, std::string_view disposition, const DataSetName& name) {
    line("//{:8} DD DISP={},DSN={}", dd, disposition, name);
  }

  void input(auto write) {
    line("//SYSIN    DD *");
    write();
    line("/*");
  }

  /// Within one step, IDCAMS goes on after an error unless it is told to stop.
  void stop_on_error() { line("  IF LASTCC > 0 THEN SET MAXCC = 16"); }

  void change(const Deck& deck, std::span<const DataSetName> copies) {
    step("CHANGE", "DSNJU003",
         copies.size() == 2 ? "CHANGE BOTH BSDSS IN ONE RUN, SO THAT THEY STAY EQUAL."
                            : "CHANGE THE WORK COPY.");
    for (size_t at = 0; at < copies.size(); ++at) {
      data_set(fmt::format("SYSUT{}", at + 1), "OLD", copies[at]);
    }
    input([&] { text_ += write_deck(deck); });
  }

  void print(const DataSetName& bsds) {
    step("PRINT", "DSNJU004", "PRINT THE RESULT.");
    data_set("SYSUT1", "SHR", bsds);
  }

  /// After IBM's installation jobs.
  void define_bsds(const DataSetName& name, const Target& target, unsigned copy) {
    const unsigned interval = target.small_records ? 4096 : 8192;
    cluster(name, target.bsds_volumes, copy, "REUSE SHAREOPTIONS(2 3)");
    part("DATA", name);
    line("      MEGABYTES({} 1) KEYS(4 0) FREESPACE(0 20) -", target.bsds_megabytes);
    line("      RECORDSIZE({0} {0}) CONTROLINTERVALSIZE({1}) ) -", interval - 7, interval);
    part("INDEX", name);
    line("      KILOBYTES(352 264) CONTROLINTERVALSIZE({}) )", target.small_records ? 1024 : 4096);
    stop_on_error();
  }

  void define_active_log(const DataSetName& name, const Allocation& logs, unsigned copy) {
    cluster(name, logs.volumes, copy, "LINEAR REUSE SHAREOPTIONS(2 3)");
    part("DATA", name);
    line("      MEGABYTES({}) )", logs.megabytes);
    stop_on_error();
  }

  /// A rename keeps every byte, and unlike a copy it also works for a cluster that is empty or
  /// damaged.
  void set_aside(const DataSetName& name, std::initializer_list<std::string_view> components) {
    const DataSetName backup = backup_name(name);
    line("  LISTCAT ENTRIES({})", name);
    line("  IF LASTCC = 0 THEN DO");
    rename(name, backup);
    line("    IF LASTCC > 0 THEN SET MAXCC = 16");
    for (const std::string_view kind : components) {
      // The components may have other names, so these may fail.
      if (!component(name, kind).empty()) {
        rename(component(name, kind), component(backup, kind));
      }
    }
    line("  END");
    line("  SET MAXCC = 0");
  }

  void copy(const DataSetName& from, const DataSetName& to) {
    line("  REPRO INDATASET({}) -", from);
    line("    OUTDATASET({})", to);
    stop_on_error();
  }

 private:
  /// The copies go to different volumes if there are several.
  void cluster(const DataSetName& name, const std::vector<std::string>& volumes, unsigned copy,
               std::string_view attributes) {
    line("  DEFINE CLUSTER ( -");
    line("      NAME({}) -", name);
    if (!volumes.empty()) {
      line("      VOLUMES({}) -", volumes[(copy - 1) % volumes.size()]);
    }
    line("      {} ) -", attributes);
  }

  void part(std::string_view kind, const DataSetName& name) {
    line("    {} ( -", kind);
    if (!component(name, kind).empty()) {
      line("      NAME({}) -", component(name, kind));
    }
  }

  void rename(const DataSetName& from, const DataSetName& to) {
    line("    ALTER {} -", from);
    line("      NEWNAME({})", to);
  }

  const Site& site_;
  std::string text_;
  bool first_ = true;
};

}  // namespace

DataSetName backup_name(const DataSetName& name) {
  const std::string& text = name.text();
  return DataSetName::of(text.size() + std::size(".OLD.INDEX") - 1 <= DataSetName::kMaxSize
                             ? text + ".OLD"
                             : fmt::format("{}.X{:07X}.OLD", text.substr(0, text.find('.')),
                                           checksum(bytes_of(text)) >> 36));
}

std::string edit_job(const Deck& deck, const Target& target, const Site& site) {
  JobWriter job(site, "STOP DB2 AND BACK UP BOTH BSDSS BEFORE THIS JOB RUNS.");
  job.change(deck, target.bsds);
  job.print(target.bsds[0]);
  return job.finish();
}

std::string updated_copy_job(const DataSetName& archive, const Deck& deck, const Target& target,
                             const Site& site) {
  const DataSetName work = archive.sibling('W');
  JobWriter job(site, "MAKES A BSDS COPY THAT LISTS THE ARCHIVE THAT IT TRAVELS WITH.");
  job.step("LOAD", "IDCAMS", "LOAD THE OFFLOADED COPY INTO A WORK CLUSTER.");
  job.input([&] {
    job.define_bsds(work, target, 1);
    job.copy(archive.sibling('B'), work);
  });
  job.change(deck, {&work, 1});
  job.print(work);
  job.step("UNLOAD", "IDCAMS", "WRITE THE UPDATED COPY, AND DROP THE WORK CLUSTER.");
  job.line("//UPDATED  DD DISP=(NEW,CATLG,DELETE),UNIT=SYSALLDA,");
  job.line("//            SPACE=(CYL,(25,25),RLSE),");
  job.line("//            DSN={},", archive.sibling('C'));
  job.line("//            LIKE={}", archive.sibling('B'));
  job.input([&] {
    job.line("  REPRO INDATASET({}) -", work);
    job.line("    OUTFILE(UPDATED)");
    job.stop_on_error();
    job.line("  DELETE {} CLUSTER", work);
  });
  return job.finish();
}

std::string recovery_job(const MemberPlan& plan, const Site& site) {
  const Target& target = plan.target;
  const auto for_each_log = [&](auto visit) {
    for (const unsigned copy : kCopies) {
      for (const DataSetName& name : target.active_logs.names.at(copy - 1)) {
        visit(name, copy);
      }
    }
  };
  JobWriter job(site, "READ THE RUNBOOK FIRST. THIS JOB IS FOR THE RECOVERY SITE.");
  job.step("CHECK", "IDCAMS", "STOP HERE IF THE BSDS COPY IS NOT IN THE CATALOG.");
  job.input([&] { job.line("  LISTCAT ENTRIES({})", plan.source); });
  job.step("BACKUP", "IDCAMS", "BACK UP ANY EXISTING BSDS AND ACTIVE LOG BY RENAMING IT.");
  job.input([&] {
    for (const DataSetName& name : target.bsds) {
      job.set_aside(name, {"DATA", "INDEX"});
    }
    for_each_log([&](const DataSetName& name, unsigned) { job.set_aside(name, {"DATA"}); });
  });
  job.step("RESTORE", "IDCAMS", "RESTORE BOTH BSDSS FROM THE COPY.");
  job.input([&] {
    for (const unsigned copy : kCopies) {
      job.define_bsds(target.bsds.at(copy - 1), target, copy);
      job.copy(plan.source, target.bsds.at(copy - 1));
    }
  });
  job.step("ACTIVE", "IDCAMS", "DEFINE EMPTY ACTIVE LOGS.");
  job.input([&] {
    for_each_log([&](const DataSetName& name, unsigned copy) {
      job.define_active_log(name, target.active_logs, copy);
    });
  });
  job.change(plan.deck, target.bsds);
  job.print(target.bsds[0]);
  return job.finish();
}

}  // namespace arclog::bsds
