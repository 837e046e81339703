#pragma once

#include <mutex>

#include "codec/base/zstd.h"

namespace arclog {

/// Workspaces that outlive single blocks and files, so that their memory is faulted in only once.
class WorkspacePool {
 public:
  /// The use of one workspace. What it allocates meanwhile is freed with it.
  class Lease {
   public:
    explicit Lease(WorkspacePool& pool)
        : workspace_(pool.take().release(), Return{&pool}), scope_(workspace_->arena) {}
    Workspace& operator*() const { return *workspace_; }
    Workspace* operator->() const { return workspace_.get(); }

   private:
    struct Return {
      WorkspacePool* pool;
      void operator()(Workspace* workspace) const {
        pool->give_back(std::unique_ptr<Workspace>(workspace));
      }
    };
    std::unique_ptr<Workspace, Return> workspace_;
    Arena::Scope scope_;
  };

 private:
  std::unique_ptr<Workspace> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(++made_);  // So that giving back cannot fail.
      return std::make_unique<Workspace>();
    }
    std::unique_ptr<Workspace> workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }

  void give_back(std::unique_ptr<Workspace> workspace) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(workspace));
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
  size_t made_ = 0;
};

/// What a job on one file may use.
struct Workers {
  WorkspacePool& pool;
  size_t threads = 1;
};

}  // namespace arclog
