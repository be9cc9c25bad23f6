#pragma once

#include <memory>
#include <mutex>

#include "backends/vm/offload/outcome.h"
#include "backends/vm/offload/policy.h"
#include "framework/base/cache.h"
#include "framework/base/progress.h"

namespace gdrlab::vm {

/// What offload needs of the guest whose command it runs.
class OffloadGuest {
 public:
  virtual ~OffloadGuest() = default;

  /// Calls `read` while the guest's file system is flushed to disk and frozen.
  virtual void with_disk(const std::function<void(GuestDisk&)>& read) = 0;

  /// Makes the outcome's changes to the guest's files.
  virtual void apply(const Outcome& outcome) = 0;

  /// A build has taken this long, which it will not when it comes from the cache.
  virtual void count_build(Seconds /*time*/) {}

  /// A line for the guest's offload.log.
  virtual void note(const std::string& line) = 0;

  /// If false, the guest's builds may read the shared compiler cache, but not write to it.
  [[nodiscard]] virtual bool has_only_the_archives_packages() const = 0;
};

/// Runs guests' slow commands natively, with the guests' own tools, and caches what succeeds. The
/// sandbox shows only the files that the key covers. Thread-safe.
class Offloader {
 public:
  Offloader(Cache& cache, Progress& progress) : cache_(cache), progress_(progress) {}

  /// Nothing means that the call has to run in the guest.
  std::optional<CommandResult> offload(const OffloadRequest& call, OffloadGuest& guest);

 private:
  struct Job;

  std::optional<Job> attempt(const OffloadPlan& plan, OffloadGuest& guest);
  bool inspect(Job& job, GuestDisk& disk);
  [[nodiscard]] fs::path failure_folder(const std::string& key) const;
  std::unique_ptr<Replica> take_replica(const std::string& tool);
  void execute(Job& job, const fs::path& outcome);

  Cache& cache_;
  Progress& progress_;
  TreeReader reader_;
  std::mutex mutex_;
  std::multimap<std::string, std::unique_ptr<Replica>>
      idle_replicas_;  ///< By the tool that used it.
};

/// The number of CPUs that this process may use.
unsigned host_cpu_count();

}  // namespace gdrlab::vm
