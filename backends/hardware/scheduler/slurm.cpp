#include "backends/hardware/scheduler/slurm.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <thread>

#include "framework/base/background.h"
#include "framework/base/interrupt.h"
#include "framework/base/process.h"

namespace gdrlab::hardware {
namespace {

/// Cancels a job or a reservation, for a destructor. If that fails, its time limit still ends it.
void cancel_with(const Strings& argv) noexcept {
  try {
    const Uninterrupted to_the_end;
    check_on_host("give a node back to Slurm", {argv});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gdrlab: %s\n", error.what());
  } catch (const Interrupted&) {
  }
}

std::string shown(const std::string& node, const std::string& field) {
  const std::string text =
      check_on_host("ask Slurm about " + node, {{"scontrol", "show", "node", node}});
  std::string value;
  RE2::PartialMatch(text, R"((?m)^\s+)" + field + "=(.*)", &value);
  return value;
}

/// A step gets no more than its job asked for, so a site's `--gres=gpu:1` would hide the other
/// GPUs.
Strings without_gres(const Strings& options) {
  static const RE2 option(R"(--gres|--gpus(?:-per-\w+)?|-G)");
  static const RE2 with_value(R"((?:--gres|--gpus(?:-per-\w+)?)=.*|-G.+)");
  Strings kept;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (RE2::FullMatch(options[i], option)) {
      ++i;
    } else if (!RE2::FullMatch(options[i], with_value)) {
      kept.push_back(options[i]);
    }
  }
  return kept;
}

class SlurmTransport : public Transport {
 public:
  SlurmTransport(std::string node, const SlurmSettings& settings)
      : node_(std::move(node)),
        gres_(gres_option(shown(node_, "Gres"))),
        holder_(allocation(settings)) {
    const auto granted = [this] {
      return RE2::PartialMatch(holder_.output(), R"(job (\d+)\n)", &job_);
    };
    if (holder_.await(granted, settings.wait + 2min)) return;
    const auto ended = holder_.result();
    throw TestbedError(fmt::format(
        "Slurm did not allocate {}: {}", node_,
        ended ? join(lines(last_lines(ended->err, 3)), "; ") : "salloc gave no answer"));
  }
  SlurmTransport(const SlurmTransport&) = delete;
  SlurmTransport& operator=(const SlurmTransport&) = delete;
  ~SlurmTransport() override { cancel_with({"scancel", "--quiet", job_}); }

  Strings reach(const Strings& argv, Streams streams) override {
    if (holder_.result()) throw ConnectionLost("Slurm has ended the allocation of " + node_);
    Strings srun{"srun",    "--jobid=" + job_, "--overlap",  "--nodes=1", "--ntasks=1",
                 "--whole", "--cpu-bind=none", "--mpi=none", "--chdir=/", "--quiet"};
    if (streams == Streams::terminal) srun.emplace_back("--pty");
    return concatenated(srun, argv);
  }

  // Slurm signals the steps of a job that is cancelled, preempted or out of time.
  void check_signal() override {
    const CommandResult job =
        run_on_host({{"squeue", "--noheader", "--states=all", "--format=%T", "--jobs=" + job_}});
    if (trim(job.out) != "RUNNING")
      throw ConnectionLost("Slurm has ended the allocation of " + node_);
  }

 private:
  // The outer shell dies with gdrlab, but salloc must survive to release the node. It does so when
  // its echo loop ends for lack of a reader.
  [[nodiscard]] Command allocation(const SlurmSettings& settings) const {
    Strings salloc{"sh",
                   "-c",
                   R"("$@"; exit)",
                   "sh",
                   "salloc",
                   "--job-name=gdrlab",
                   "--nodes=1",
                   "--exclusive",
                   "--nodelist=" + node_,
                   fmt::format("--time={}", settings.hold.count()),
                   fmt::format("--immediate={}", settings.wait.count())};
    if (!gres_.empty()) salloc.push_back(gres_);
    return {concatenated(
        concatenated(salloc, gres_.empty() ? settings.options : without_gres(settings.options)),
        {"sh", "-c", R"(while echo "job $SLURM_JOB_ID"; do sleep 2; done)"})};
  }

  std::string node_;
  std::string gres_;
  std::string job_;
  Background holder_;
};

}  // namespace

std::string gres_option(std::string node_gres) {
  static const RE2 sockets(R"(\([^)]*\))");
  static const RE2 device(R"((?:gpu|nic)(?::.*)?)");
  RE2::GlobalReplace(&node_gres, sockets, "");
  Strings wanted = split(node_gres, ", ");
  std::erase_if(wanted, [](const std::string& each) {
    return !RE2::FullMatch(each, device) || contains(each, ":no_consume") || each.ends_with(":0");
  });
  return wanted.empty() ? "" : "--gres=" + join(wanted, ",");
}

std::unique_ptr<Transport> slurm_transport(const std::string& node, const SlurmSettings& settings) {
  return std::make_unique<SlurmTransport>(node, settings);
}

Strings Reservation::command(const std::string& node, const SlurmSettings& settings) {
  return {"scontrol",
          "create",
          "reservation",
          "ReservationName=gdrlab-" + node,
          "Nodes=" + node,
          "StartTime=now",
          fmt::format("Duration={}", settings.hold.count()),
          fmt::format("Users={}", getuid())};
}

Reservation::Reservation(std::string node, const SlurmSettings& settings)
    : node_(std::move(node)), boot_time_(shown(node_, "BootTime")) {
  check_on_host("reserve " + node_, {command(node_, settings)});
}

Reservation::~Reservation() {
  cancel_with({"scontrol", "delete", "ReservationName=gdrlab-" + node_});
}

void Reservation::resume_node() const {
  // Slurm learns of a reboot only when slurmd registers again, and may not have noticed the outage.
  const auto has_registered = [this] {
    return shown(node_, "BootTime") != boot_time_ &&
           !contains(shown(node_, "State"), "NOT_RESPONDING") &&
           !shown(node_, "Reason").starts_with("Not responding");
  };
  for (const Stopwatch watch; !has_registered() && watch.elapsed() < 1min; throw_if_interrupted())
    std::this_thread::sleep_for(2s);
  if (!RE2::PartialMatch(shown(node_, "Reason"), "^(Node unexpectedly rebooted|Not responding)"))
    return;
  check_on_host("resume " + node_, {{"scontrol", "update", "NodeName=" + node_, "State=RESUME"}});
}

void drain_in_slurm(const std::string& node, const std::string& reason) {
  if (contains(shown(node, "State"), "DRAIN")) return;
  check_on_host("drain " + node,
                {{"scontrol", "update", "NodeName=" + node, "State=DRAIN", "Reason=" + reason}});
}

std::optional<std::string> why_drained_in_slurm(const std::string& node) {
  if (!contains(shown(node, "State"), "DRAIN")) return std::nullopt;
  std::string reason = shown(node, "Reason");
  RE2::Replace(&reason, R"( \[[^[]*@[^[]*\]\s*$)", "");  // Slurm adds who drained it, and when.
  return reason;
}

void undrain_in_slurm(const std::string& node) {
  check_on_host("resume " + node, {{"scontrol", "update", "NodeName=" + node, "State=UNDRAIN"}});
}

}  // namespace gdrlab::hardware
