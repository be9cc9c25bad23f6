#include "backends/vm/offload/offloader.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "backends/vm/offload/bystanders.h"
#include "backends/vm/offload/compiler_cache.h"
#include "backends/vm/offload/sandbox.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/host.h"

namespace gdrlab::vm {
namespace {

constexpr auto cache_kind = "builds";
constexpr auto key_format = "4";  // Bump it when commands are run or cached differently.

/// Keeps a failure out of the cache: its cause may have been the host's memory or disk. It is
/// remembered only until the run ends.
struct Failed {};

/// Puts the real tools where the guest has its shims.
void undo_diversions(Tree& tree) {
  const std::string real = real_tools_folder;
  for (const fs::path place :
       {"/usr/bin/make", "/usr/bin/xz", "/usr/sbin/depmod", "/usr/sbin/mkinitramfs"}) {
    auto tool = tree.extract(real / place.filename());
    if (tool && !S_ISDIR(tool.mapped().inode.mode) && tree.contains(place))
      tree[place] = tool.mapped();
  }
}

/// File times belong in the key only if an earlier build has left outputs for make to compare.
bool has_earlier_build(const Tree& tree, const std::string& folder) {
  return !folder.empty() && std::ranges::any_of(tree, [&](const auto& entry) {
    return entry.first.starts_with(folder + "/") && entry.first.ends_with(".cmd");
  });
}

bool cleans(const OffloadPlan& plan) {
  return !plan.call.arguments.empty() && plan.call.arguments.back() == "clean";
}

std::string key_of(const OffloadPlan& plan, const Tree& tree) {
  OffloadRequest call = plan.call;
  call.mounts.clear();  // The sandbox does not show them.
  return Digest()
      .field(key_format)
      .field(call.pack())
      .field(fingerprint(tree, !cleans(plan) && has_earlier_build(tree, plan.build_folder)))
      .finish();
}

/// Whether a command says that it did not find a program or a file, even if it went on.
bool misses_something(const CommandResult& result) {
  static const RE2 no_program("(?m): (command )?not found$|^make.*: No such file or directory$",
                              RE2::Latin1);
  static const RE2 no_file("No such file|not found|No module named|Can't locate", RE2::Latin1);
  return RE2::PartialMatch(result.out + result.err, result.ok() ? no_program : no_file);
}

std::string label_of(const OffloadPlan& plan) {
  if (plan.call.tool == "bash") return "a script in " + plan.call.directory;
  if (plan.build_folder.empty()) return plan.call.tool;
  return fmt::format("make {}in {}", cleans(plan) ? "clean " : "", plan.build_folder);
}

}  // namespace

struct Offloader::Job {
  OffloadPlan plan;
  std::string key;
  std::unique_ptr<Replica> replica;  ///< Ready to run in, unless the cache had the outcome.
  std::optional<CompilerCache> compilers;
  fs::path outcome;
  bool executed = false;
  CompilerCache::Access access = CompilerCache::Access::read_only;
};

std::optional<CommandResult> Offloader::offload(const OffloadRequest& call, OffloadGuest& guest) {
  const Stopwatch watch;
  const std::string line = call.tool + " " + shell_join(call.arguments);
  auto plan = plan_offload(call);
  auto job = plan ? attempt(*plan, guest) : std::nullopt;
  if (job && plan->hides_bystanders && misses_something(Outcome(job->outcome).result())) {
    // The guest may have what was missed, in a package that was taken for a bystander.
    plan->hides_bystanders = false;
    job = attempt(*plan, guest);
  }
  if (!job) {
    guest.note("in-guest " + line);
    return std::nullopt;
  }

  const Outcome outcome(job->outcome);
  guest.apply(outcome);
  guest.note(fmt::format("{} {} ({:.1f} s) [{}]", job->executed ? "offloaded" : "cached", line,
                         watch.elapsed().count(), job->key));
  return outcome.result();
}

/// Finds the plan's outcome in the cache, or else runs it. This leaves the guest as it is.
std::optional<Offloader::Job> Offloader::attempt(const OffloadPlan& plan, OffloadGuest& guest) {
  Job job{plan};
  if (guest.has_only_the_archives_packages()) job.access = CompilerCache::Access::read_write;
  bool possible = false;
  guest.with_disk([&](GuestDisk& disk) { possible = inspect(job, disk); });
  if (!possible) return std::nullopt;

  Progress::Task task(progress_, "  offload: " + label_of(job.plan));
  const Stopwatch watch;
  job.outcome = failure_folder(job.key);
  try {
    job.outcome =
        cache_.obtain(cache_kind, job.key, label_of(job.plan), [&](const fs::path& entry) {
          if (fs::exists(job.outcome)) throw Failed{};
          execute(job, entry);
          if (Outcome(entry).result().ok()) return;
          fs::rename(entry, job.outcome);
          throw Failed{};
        });
    if (!job.executed) task.set_outcome("cached");
    guest.count_build(watch.elapsed());
  } catch (const Failed&) {
    task.set_outcome("broke");
  }
  if (job.replica) {
    const std::scoped_lock lock(mutex_);
    idle_replicas_.emplace(plan.call.tool, std::move(job.replica));
  }
  return job;
}

bool Offloader::inspect(Job& job, GuestDisk& disk) {
  const OffloadRequest& call = job.plan.call;
  if (call.tool == "mkinitramfs" && initramfs_needs_guest(disk)) return false;

  Tree tree = reader_.read(disk, job.plan.view);
  for (const auto& folder : {call.directory, job.plan.build_folder}) {
    const bool shown = tree.contains(folder) && S_ISDIR(tree[folder].inode.mode);
    if (folder.size() > 1 && !shown) return false;
  }
  undo_diversions(tree);
  if (job.plan.hides_bystanders) {
    hide_bystanders(tree, disk);
    hide_other_gpu_modules(tree, job.plan.build_folder);
  }
  shorten_search_path(job.plan.call, tree);
  // Take the key before furnish(), whose files depend on the compiler that built gdrlab.
  job.key = key_of(job.plan, tree);
  furnish(tree, job.plan.call);

  if (!cache_.has(cache_kind, job.key) && !fs::exists(failure_folder(job.key))) {
    if (call.tool == "make") job.compilers = CompilerCache::install(tree, cache_);
    job.replica = take_replica(call.tool);
    job.replica->update(tree, disk);
  }
  return true;
}

fs::path Offloader::failure_folder(const std::string& key) const {
  return cache_.scratch() / ("failed-" + key);
}

std::unique_ptr<Replica> Offloader::take_replica(const std::string& tool) {
  const std::scoped_lock lock(mutex_);
  auto idle = idle_replicas_.extract(tool);
  return idle ? std::move(idle.mapped()) : std::make_unique<Replica>(cache_.scratch());
}

void Offloader::execute(Job& job, const fs::path& outcome) {
  if (!job.replica)
    throw TestbedError("an entry vanished from the build cache while it was in use");
  OffloadRequest call = job.plan.call;
  set_job_count(call, host_cpu_count());
  Strings mounts;
  std::optional<FileLock> turn;
  if (job.compilers) {
    mounts = job.compilers->enable(call, job.access);
    // One build of a module at a time: two at once would both miss the compiler cache.
    turn = cache_.lock_exclusively("compiling", Digest().field(job.plan.build_folder).finish());
  }
  const CommandResult result = run_in_sandbox(*job.replica, call, mounts);
  if (!result.ok()) cache_.check_free_space();
  if (was_killed(result)) {
    throw TestbedError(fmt::format("the host killed '{}'. Is it short of memory? Try --jobs 1.\n{}",
                                   label_of(job.plan), last_lines(result.out + result.err, 5)));
  }
  job.executed = true;
  Outcome(outcome).save(result, *job.replica, job.replica->take_changes());
}

unsigned host_cpu_count() { return HostShare::measure().cores; }

}  // namespace gdrlab::vm
