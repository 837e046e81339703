
#include <list>
#include <thread>

#include "tools/cli/commands.h"
#include "tools/cli/remote/options.h"
#include "tools/remote/shipper.h"
#include "tools/vault/dictionaries.h"

namespace arclog::cli {
namespace {

using Steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr Option kFollow{"follow", 0, "", "keep running, and send each archive as it lands"};
constexpr Option kCheck{"check", 0, "", "compare the checksums of all shipped files again"};
constexpr Option kDelete{"delete", 0, "", "remove from the target what expire has removed here"};
constexpr Option kRecreate{"recreate", 0, "", "make a target's vault again if it is gone"};

/// It changes whenever a file lands in the vault.
class Activity {
 public:
  explicit Activity(const vault::Vault& vault) : vault_(vault) {}

  bool has_changed() {
    if (!is_calm_ || stamps() != stamps_) {
      folders_ = {vault_.root()};
      for (const auto& entry : std::filesystem::directory_iterator(vault_.root())) {
        if (std::error_code unknown;
            entry.path().filename() != kOwnFolder && entry.is_directory(unknown)) {
          folders_.push_back(entry);
        }
      }
      const auto before = std::exchange(stamps_, stamps());
      // A second file may land within one tick of the folder's clock, so it looks once more.
      is_calm_ = before == stamps_;
      return true;
    }
    return false;
  }

 private:
  [[nodiscard]] std::vector<std::filesystem::file_time_type> stamps() const {
    std::vector<std::filesystem::file_time_type> all;
    for (const Path& folder : folders_) {
      std::error_code absent;
      all.insert(all.end(),
                 {std::filesystem::last_write_time(folder, absent),
                  std::filesystem::last_write_time(vault::dictionary_folder(folder), absent)});
    }
    return all;
  }

  const vault::Vault& vault_;
  std::vector<Path> folders_;
  std::vector<std::filesystem::file_time_type> stamps_;
  bool is_calm_ = false;
};

/// Each target has a thread, so a dead one holds up no other.
class Broadcast {
 public:
  Broadcast(const Arguments& arguments, Context& context)
      : arguments_(arguments),
        context_(context),
        vault_(open_vault(arguments, context)),
        given_(given_targets(arguments, vault_, context)) {}

  int run() {
    if (wanted().empty()) {
      throw Error(Fault::usage,
                  "give --to TARGET, or add an active remote with 'arclog remote add'");
    }
    if (arguments_.has(kFollow) && context_.files.is_remote(vault_.root())) {
      throw Error(Fault::usage, "a remote vault cannot be followed");
    }
    std::list<std::pair<remote::Target, std::jthread>> lines;
    for (bool goes_on = true; goes_on; goes_on = arguments_.has(kFollow)) {
      std::vector<remote::Target> targets;
      if (attempt([&] { targets = wanted(); })) {
        std::ranges::transform(lines, std::back_inserter(targets),
                               [](const auto& it) { return it.first; });
      }
      for (auto& [target, thread] : lines) {
        if (std::erase(targets, target) == 0) {
          // It ends by itself, since it may be waiting for a dead target.
          thread.request_stop();
          target = {};
        }
      }
      for (const remote::Target& target : targets) {
        lines.emplace_back(target,
                           [this, target](const std::stop_token& stop) { serve(target, stop); });
      }
      std::this_thread::sleep_for(arguments_.has(kFollow) ? 1s : 0s);
    }
    std::ranges::for_each(lines, [](auto& line) { line.second.join(); });
    return code_;
  }

 private:
  [[nodiscard]] std::vector<remote::Target> wanted() const {
    std::vector<remote::Target> targets = given_.empty() ? remote::read_targets(vault_) : given_;
    std::erase_if(targets, [&](const remote::Target& it) { return given_.empty() && !it.active; });
    return targets;
  }

  void serve(const remote::Target& target, const std::stop_token& stop) {
    remote::Shipper shipper(
        vault_, target,
        {arguments_.has(kCheck), arguments_.has(kDelete), arguments_.has(kRecreate)},
        context_.pool);
    Activity activity(vault_);
    std::set<std::string> told;
    Steady::time_point next_look;
    for (Steady::duration pause = 1s; !stop.stop_requested(); std::this_thread::sleep_for(250ms)) {
      remote::Shipment shipment;
      const bool looks = Steady::now() >= next_look;
      bool has_run = false;
      if (const std::optional<Error> failure = attempt([&] {
            // After a failure, it waits for its next look.
            if (has_run = (pause == 1s || looks) && (activity.has_changed() || looks); has_run) {
              shipment = shipper.catch_up(
                  vault::Contents(vault_, {context_.pool, arguments_.threads()}), looks);
            }
          })) {
        shipment.problems.push_back(*failure);
        has_run = true;
      }
      if (has_run) {
        report(target, shipment, told);
        const bool failed = std::ranges::contains(shipment.problems, Fault::io, &Error::fault);
        next_look = failed ? Steady::now() + pause : looks ? Steady::now() + 10min : next_look;
        pause = failed ? std::min<Steady::duration>(2 * pause, 30s) : 1s;
      }
      if (!arguments_.has(kFollow)) {
        return;
      }
    }
  }

  /// `told` has the problems of the attempt before, which are not repeated.
  void report(const remote::Target& target, const remote::Shipment& shipment,
              std::set<std::string>& told) {
    const std::lock_guard lock(mutex_);
    const std::set<std::string> before = std::exchange(told, {});
    for (const Error& problem : shipment.problems) {
      if (told.insert(problem.what()).second && !before.contains(problem.what())) {
        complain(context_, fmt::format("{}: {}", target.title(), problem.what()));
      }
      code_ = std::max(code_, static_cast<int>(problem.fault()));
    }
    const bool is_news = shipment.files + shipment.removed != 0 ||
                         (told.empty() && (!before.empty() || !arguments_.has(kFollow)));
    if (is_news && !arguments_.has(kQuiet)) {
      context_.errors << printable(fmt::format(
                             "{}: shipped {}, {}{}", target.title(),
                             counted(shipment.files, "file"), human_size(shipment.bytes),
                             shipment.removed != 0
                                 ? "; removed " + counted(shipment.removed, "file")
                                 : "")) +
                             "\n";
    }
  }

  const Arguments& arguments_;
  Context& context_;
  vault::Vault vault_;
  std::vector<remote::Target> given_;
  std::mutex mutex_;
  int code_ = 0;
};

int ship(const Arguments& arguments, Context& context) {
  if (!arguments.operands.empty() && !arguments.has(kShipTo)) {
    throw Error(Fault::usage, "targets follow --to");
  }
  return Broadcast(arguments, context).run();
}

}  // namespace

Command ship_command() {
  return {
      "ship",
      "--vault DIR [--to TARGET...]",
      "Send other vaults what they lack, in folders or through rclone",
      R"(With no --to it ships to each active remote. A file appears at a target only once its checksum there
has matched, and other bytes under its name are never overwritten. The first run makes the target's vault.
See also 'arclog ship status' and 'arclog remote add'.

Examples:
  arclog ship --vault /vault --to /mnt/dr/vault s3:logs/vault
  arclog ship --vault /vault --follow
  arclog ship --vault s3:logs/vault --strip-prefix PLEX1 --to /vault
)",
      {kVault, kShipTo, kFollow, kSource, kPrefix, kStrip, kStartAt, kCheck, kDelete, kRecreate,
       kThreads, kQuiet},
      ship};
}

}  // namespace arclog::cli
