#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "codec/base/checksum.h"
#include "codec/base/error.h"
#include "codec/base/folder.h"
#include "codec/base/now.h"
#include "codec/base/spool.h"
#include "tools/capture/output.h"
#include "tools/recovery/change_json.h"

namespace arclog::capture {
namespace {

/// A file that grows from run to run, or a stream.
class EventFile final : public Sink {
 public:
  EventFile(const EventOptions& options, const State::File& known, FileSystem& files)
      : files_(files),
        path_(options.file.empty() ? Path() : std::filesystem::absolute(options.file)),

        file_(files, open(options, known)),
        space_(files) {
    const auto size = static_cast<u64>(file_.status().st_size);
    if (path_.empty() || size == 0) {
      return;
    }
    const bool is_known = known.size == 0
                              ? known.path == path_
                              : size >= known.size && print_of(known.size) == known.print;
    if (!is_known && !options.replace) {
      throw Error(Fault::conflict, path_.string() +
                                       ": it is not the file that this capture wrote last. Move it "
                                       "away, or use -f to replace it");
    }
    cut(is_known ? known.size : 0);
  }

  void write(Bytes bytes) override {
    size_ += bytes.size();
    path_.empty() ? (held_ ? *held_ : held_.emplace(space_)).push({bytes}) : send(bytes);
  }

  [[nodiscard]] bool holds_back() const { return held_.has_value(); }
  void release() {
    if (held_) {
      held_->for_each(false, [&](Bytes bytes) {
        send(bytes.first(std::min<u64>(bytes.size(), size_ - sent_)));
      });
    }
    held_.reset();
  }

  [[nodiscard]] u64 size() const { return size_; }

  void cut(u64 size) {
    if (!path_.empty() && ftruncate(file_.number(), static_cast<off_t>(size)) != 0) {
      throw_errno("shorten " + path_.string());
    }
    size_ = size;
  }

  State::File sync() {
    release();
    if (S_ISREG(file_.status().st_mode) && files_.fsync(file_.number()) != 0) {
      throw_errno("write events");
    }
    return path_.empty() ? State::File{} : State::File{path_, size_, print_of(size_)};
  }

 private:
  void send(Bytes bytes) {
    sent_ += bytes.size();
    if (!file_.write(bytes)) {
      throw_errno("write events");
    }
  }

  int open(const EventOptions& options, const State::File& known) {
    if (std::error_code absent; known.open && !known.path.empty() && !options.replace &&
                                (known.path != path_ || !present(path_) ||
                                 std::filesystem::file_size(path_, absent) < known.size)) {
      throw Error(Fault::conflict,
                  known.path +
                      ": it was moved after capture was killed, so its last events would come "
                      "again. Move it back and run capture to its end, or use -f");
    }
    if (std::error_code unknown; !path_.empty() && std::filesystem::is_other(path_, unknown)) {
      throw Error(Fault::usage, "-o takes a regular file. For a pipe, leave it out");
    }
    if (!path_.empty()) {
      create_private(files_, path_);
    }
    const int number =
        path_.empty() ? dup(options.stream) : files_.open(path_, O_RDWR | O_APPEND, 0);
    if (number < 0) {
      throw_errno("open " + path_.string());
    }
    return number;
  }

  u64 print_of(u64 size) {
    Buffer tail(std::min<u64>(size, 4 * kKiB));
    if (files_.pread(file_.number(), tail, size - tail.size()) != std::ssize(tail)) {
      throw Error(Fault::io, path_.string() + ": it was shortened, or cannot be read");
    }
    return checksum(tail);
  }

  FileSystem& files_;
  Path path_;

  Descriptor file_;
  SpoolSpace space_;
  std::optional<Spool>
      held_;  ///< A stream cannot take bytes back, so they wait for the end of their unit.
  u64 sent_ = 0;
  u64 size_ = 0;
};

std::string lsn_of(Seq seq) {
  const Rba& at = seq.point;
  return fmt::format("{:04x}{:04x}:{:08x}:{:04x}{:012x}", at.high, at.low >> 48,
                     at.low >> 16 & 0xFFFF'FFFF, at.low & 0xFFFF, seq.step);
}

std::string times_of(Time time) {
  const i64 micros = time.time_since_epoch().count();
  return fmt::format(R"("ts_ms":{},"ts_us":{},"ts_ns":{}{})", micros / 1000, micros, micros,
                     micros != 0 ? "000" : "");
}

class Events final : public Output {
 public:
  Events(const EventOptions& options, const State& state, print::Clock& clock, FileSystem& files)
      : name_(options.name), clock_(clock), file_(options, state.file, files), json_(out_, clock) {}

  void change(const Unit& unit, Seq intent, const rows::Change& change) override {
    if (unit.changes == 0) {
      if (file_.holds_back()) {
        out_.flush();
        file_.release();
      }
      unit_start_ = file_.size() + out_.unflushed();
      orders_.clear();
      commit_ = lsn_of(unit.seq);
      committed_ = times_of(clock_.time_of(unit.commit->lrsn, unit.commit->format));
      handled_ = times_of(now());
    }
    out_ << R"({"before":)";
    json_.write_row(*change.table, change.before);
    out_ << R"(,"after":)";
    json_.write_row(*change.table, change.after);
    out_ << R"(,"source":{"version":"arclog )" ARCLOG_VERSION R"(","connector":"db2","name":)";
    out_.quoted(name_) << ',' << committed_ << R"(,"snapshot":"false","db":)";
    out_.quoted(name_) << R"(,"sequence":null,"schema":)";
    out_.quoted(change.table->schema) << R"(,"table":)";
    out_.quoted(change.table->name)
        << R"(,"change_lsn":")" << lsn_of(intent) << R"(","commit_lsn":")" << commit_
        << R"("},"op":")" << "cudt"[static_cast<size_t>(change.operation)] << R"(",)" << handled_
        << R"(,"transaction":{"id":")" << commit_ << R"(","total_order":)" << unit.changes + 1
        << R"(,"data_collection_order":)" << ++orders_[change.table] << "}}\n";
  }

  void abandon(const Unit& unit) override {
    out_.flush();
    file_.cut(unit.changes != 0 ? unit_start_ : file_.size());
  }

  void flush(State& state, bool is_last) override {
    out_.flush();
    state.file = file_.sync();
    state.file.open = !is_last;
  }

 private:
  std::string name_;
  print::Clock& clock_;
  EventFile file_;
  print::TextOut out_{file_};
  recovery::ChangeJson json_;
  u64 unit_start_ = 0;
  std::map<const rows::Table*, u64> orders_;
  std::string commit_;
  std::string committed_;
  std::string handled_;
};

}  // namespace

std::unique_ptr<Output> to_events(const EventOptions& options, const State& state,
                                  print::Clock& clock, FileSystem& files) {
  return std::make_unique<Events>(options, state, clock, files);
}

}  // namespace arclog::capture
