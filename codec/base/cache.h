#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

namespace arclog {

/// The values that were used last, and those that are wanted next. Any thread may use it. Each
/// value is loaded once, however many ask for it at a time. A failure is thrown to them, not kept.
template <class Key, class Value>
class Cache {
 public:
  using Pointer = std::shared_ptr<const Value>;

  /// Up to `helpers` threads load what is wanted. Values in use count toward no limit.
  Cache(std::function<Pointer(const Key&)> load, size_t capacity, size_t helpers)
      : load_(std::move(load)), capacity_(capacity), most_helpers_(helpers) {}
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    wanted_.notify_all();
  }

  Pointer get(const Key& key) {
    std::unique_lock lock(mutex_);
    std::erase(queue_, key);
    const std::shared_ptr<Entry> entry = fetch(key, lock);
    loaded_.wait(lock, [&] { return entry->done; });
    if (entry->failure) {
      std::rethrow_exception(entry->failure);
    }
    return entry->value;
  }

  /// Only a hint. The oldest hints are dropped if there are many.
  void want(const Key& key) {
    const std::lock_guard lock(mutex_);
    if (most_helpers_ == 0 || entries_.contains(key) || std::ranges::contains(queue_, key)) {
      return;
    }
    queue_.push_back(key);
    if (queue_.size() > capacity_) {
      queue_.pop_front();
    }
    if (helpers_.size() < most_helpers_) {
      helpers_.emplace_back([this] { help(); });
    }
    wanted_.notify_one();
  }

 private:
  struct Entry {
    Pointer value;
    std::exception_ptr failure;
    bool done = false;
    size_t used = 0;
  };

  std::shared_ptr<Entry> fetch(const Key& key, std::unique_lock<std::mutex>& lock) {
    if (const auto found = entries_.find(key); found != entries_.end()) {
      found->second->used = ++clock_;
      return found->second;
    }
    // Before loading, so that the new value can have the old one's memory.
    if (entries_.size() >= capacity_) {
      entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& it) {
        return std::pair(!it.second->done, it.second->used);
      }));
    }
    auto entry = std::make_shared<Entry>();
    entry->used = ++clock_;
    entries_.emplace(key, entry);
    lock.unlock();
    try {
      entry->value = load_(key);
    } catch (...) {
      entry->failure = std::current_exception();
    }
    lock.lock();
    entry->done = true;
    if (entry->failure) {
      entries_.erase(key);
    }
    loaded_.notify_all();
    return entry;
  }

  void help() {
    for (std::unique_lock lock(mutex_);;) {
      wanted_.wait(lock, [&] { return closing_ || !queue_.empty(); });
      if (closing_) {
        return;
      }
      const Key key = queue_.front();
      queue_.pop_front();
      fetch(key, lock);
    }
  }

  std::function<Pointer(const Key&)> load_;
  size_t capacity_;
  size_t most_helpers_;
  std::mutex mutex_;
  std::condition_variable loaded_;
  std::condition_variable wanted_;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  std::deque<Key> queue_;
  size_t clock_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> helpers_;  ///< Last, so that they end first.
};

}  // namespace arclog
