#pragma once

#include <fmt/core.h>

#include <functional>

#include "framework/diagnosis/finding.h"
#include "framework/diagnosis/stack.h"
#include "framework/diagnosis/topology.h"

namespace gdrlab {

/// One piece of evidence for a cause. A check's faults become one finding, as severe as the worst.
struct Fault {
  Severity severity;
  std::string evidence;
  std::string remedy;  ///< If empty, the cause's usual one.
  std::string gpu;     ///< The GPU's address, if the fault concerns only one GPU.
  std::string nic;     ///< The NIC's name, if the fault concerns only one NIC.
  bool certain = true;
  /// What is equal when another node has the same fault. If empty, that is the evidence.
  std::string identity;
};

using Faults = std::vector<Fault>;

/// How a check's faults affect GPUDirect RDMA now. Applies only to faults that are errors or that
/// name a GPU or NIC.
enum class Impact { none, hinders, blocks };

/// A pure function of the facts. Reading an unknown fact makes the whole check unknown, so a check
/// first tests whether it applies at all. A cause is split into several checks where the facts for
/// one may be known and those for another not.
struct Check {
  std::string cause;
  Impact impact;
  std::function<Faults(const Facts&)> judge;
};

using Checks = std::vector<Check>;

/// The kernel under examination, for checks that run on both the running kernel and the next to
/// boot. A fault is an error in the running kernel, and a warning in the next.
struct Boot {
  std::string kernel;
  bool running;
  Severity severity;
  std::string label;  ///< As in "kernel 6.1.0-50-amd64, which boots next,".
};

using BootJudge = Faults (*)(const Facts&, const Boot&);

inline auto for_running_kernel(BootJudge judge) {
  return [judge](const Facts& facts) {
    const std::string& kernel = facts.system->kernel;
    return judge(facts, {kernel, true, Severity::error, "the running kernel, " + kernel + ","});
  };
}

inline auto for_next_kernel(BootJudge judge) {
  return [judge](const Facts& facts) {
    const std::string& kernel = *facts.next_kernel;
    if (kernel == facts.system->kernel) return Faults{};
    return judge(facts,
                 {kernel, false, Severity::warning, "kernel " + kernel + ", which boots next,"});
  };
}

inline Faults faults_from(Severity severity, const Strings& evidence,
                          const std::string& remedy = {}) {
  Faults faults;
  for (const auto& line : evidence) faults.push_back({severity, line, remedy});
  return faults;
}

Checks acs_checks();
Checks application_checks();
Checks build_checks();
Checks driver_checks();
Checks gpu_health_checks();
Checks module_checks();
Checks nvswitch_checks();
Checks package_checks();
Checks pci_checks();
Checks peermem_checks();
Checks rail_checks();
Checks rdma_checks();
Checks verbs_checks();
Checks xid_checks();

/// The checks that hold a node to a machine profile, and to a good node, which must outlive them.
Checks machine_checks(const std::string& machine);
Checks baseline_checks(const Facts& baseline);

}  // namespace gdrlab
