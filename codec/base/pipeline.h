#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace arclog {

/// Runs jobs on up to `threads` threads, the caller's among them. A job is made, worked on and
/// finished by one thread; making and finishing happen one job at a time, in one order.
///
/// `make()` returns a pointer to the next job, or null. A job has `work()`, `finish()`, and `last`,
/// which if set spares starting a thread. The failure of the earliest job is rethrown.
template <class Make>
class Pipeline {
 public:
  Pipeline(size_t threads, Make make) : spare_threads_(threads - 1), make_(std::move(make)) {}

  void run() {
    serve();
    // No thread is started once making has stopped, and `serve` returns only then.
    helpers_.clear();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  void serve() {
    for (;;) {
      std::unique_lock making(making_);
      if (exhausted_ || failed()) {
        exhausted_ = true;
        return;
      }
      const size_t ticket = made_++;
      decltype(make_()) job;
      std::exception_ptr failure = attempt([&] { job = make_(); });
      exhausted_ = !job || job->last;
      if (!exhausted_ && spare_threads_ != 0) {
        --spare_threads_;
        // If the system has no thread to give, the others do its share.
        attempt([&] { helpers_.emplace_back([this] { serve(); }); });
      }
      making.unlock();
      if (job) {
        failure = attempt([&] { job->work(); });
      }
      const bool wanted = wait_for_turn(ticket);
      if (wanted && job && !failure) {
        failure = attempt([&] { job->finish(); });
      }
      end_turn(wanted ? failure : nullptr);
    }
  }

  static std::exception_ptr attempt(auto step) {
    try {
      step();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  bool failed() {
    const std::lock_guard lock(turns_);
    return failure_ != nullptr;
  }

  /// False if an earlier job has failed.
  bool wait_for_turn(size_t ticket) {
    std::unique_lock lock(turns_);
    turn_ended_.wait(lock, [&] { return finished_ == ticket; });
    return failure_ == nullptr;
  }

  void end_turn(const std::exception_ptr& failure) {
    const std::lock_guard lock(turns_);
    failure_ = failure ? failure : failure_;
    ++finished_;
    turn_ended_.notify_all();
  }

  std::mutex making_;  ///< Guards the next five.
  size_t spare_threads_;
  Make make_;
  size_t made_ = 0;
  bool exhausted_ = false;
  std::vector<std::jthread> helpers_;

  std::mutex turns_;  ///< Guards the next two.
  size_t finished_ = 0;
  std::exception_ptr failure_;
  std::condition_variable turn_ended_;
};

}  // namespace arclog
