#include "framework/diagnosis/diagnosis.h"

#include <algorithm>
#include <array>
#include <set>

#include "framework/base/interrupt.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/causes.h"
#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

Checks all_checks() {
  Checks all;
  for (const auto& group :
       {package_checks(), build_checks(), module_checks(), driver_checks(), xid_checks(),
        gpu_health_checks(), nvswitch_checks(), peermem_checks(), acs_checks(), pci_checks(),
        verbs_checks(), rail_checks(), rdma_checks(), application_checks()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

struct Outcome {
  std::string cause;
  Impact impact;
  Faults faults;
  std::optional<std::string> unknown;
  std::set<std::pair<std::string, std::string>> harmed;  ///< GPU and NIC. "" stands for all.
};

Checks checks_for(const Expectation& expected) {
  Checks checks = expected.baseline ? baseline_checks(*expected.baseline) : Checks{};
  if (!expected.machine.empty())
    std::ranges::copy(machine_checks(expected.machine), std::back_inserter(checks));
  return checks;
}

Faults faults_of_baseline(const Check& check, const Expectation& expected) {
  try {
    return expected.baseline ? check.judge(*expected.baseline) : Faults{};
  } catch (const UnknownFact&) {
    return {};
  }
}

/// Turns the faults that the site knows of into information.
void excuse(Faults& faults, const Check& check, const Expectation& expected) {
  if (faults.empty()) return;
  const auto identity = [](const Fault& fault) {
    return fault.identity.empty() ? fault.evidence : fault.identity;
  };
  const Faults good = faults_of_baseline(check, expected);
  for (auto& fault : faults) {
    const bool is_shared = std::ranges::count(good, identity(fault), identity) > 0;
    if (fault.severity == Severity::info ||
        !(is_shared || expected.accepts(check.cause, {fault.gpu, fault.nic})))
      continue;
    fault.severity = Severity::info;
    fault.evidence += is_shared ? "; the baseline has this too" : "; this is accepted";
    fault.remedy = "None, as the site knows of it.";
  }
}

void run_checks(const Checks& checks, const Facts& facts, const Expectation& expected,
                std::vector<Outcome>& outcomes) {
  for (const auto& check : checks) {
    throw_if_interrupted();
    Outcome& outcome = outcomes.emplace_back(Outcome{check.cause, check.impact});
    try {
      outcome.faults = check.judge(facts);
    } catch (const UnknownFact& unknown) {
      outcome.unknown = unknown.what();
    }
    for (const auto& fault : outcome.faults) {
      if (fault.severity == Severity::error || !fault.gpu.empty() || !fault.nic.empty())
        outcome.harmed.emplace(fault.gpu, fault.nic);
    }
    excuse(outcome.faults, check, expected);
  }
}

void add_once(Strings& list, const std::string& item) {
  if (!item.empty() && !includes(list, item)) list.push_back(item);
}

Finding finding_of(const std::string& cause, Faults faults) {
  std::ranges::stable_sort(faults, {}, &Fault::severity);
  Finding finding{.cause = cause, .severity = faults.front().severity, .certain = false};
  Strings remedies;
  std::set<std::string> said{""};
  for (const auto& fault : faults) {
    if (said.insert(fault.evidence).second) finding.evidence.push_back(fault.evidence);
    if (fault.severity != finding.severity) continue;
    if (said.insert(fault.remedy).second) remedies.push_back(fault.remedy);
    finding.certain = finding.certain || fault.certain;
  }
  finding.remedy = join(remedies, "\n");
  return finding;
}

Findings findings_of(const std::vector<Outcome>& outcomes) {
  std::map<std::string, Faults> by_cause;
  for (const auto& outcome : outcomes) {
    for (const auto& fault : outcome.faults) by_cause[outcome.cause].push_back(fault);
  }
  Findings findings;
  for (const auto& [cause, faults] : by_cause) findings.push_back(finding_of(cause, faults));
  const Causes& causes = Causes::known();
  std::ranges::sort(findings, {}, [&](const Finding& finding) {
    return std::tuple(finding.severity, !finding.certain, causes.rank(finding.cause));
  });
  return causes.conclude(findings);
}

/// The greatest distance to a NIC at which this GPU uses GPUDirect RDMA by default.
Distance reach_of(const PciFunction& gpu, const std::vector<Nic>& nics) {
  const std::vector<Nic> nearest = nearest_nics(nics, gpu);
  if (!has_c2c(gpu) || nearest.empty()) return Distance::pxb;
  return std::max(Distance::node, distance(gpu, *nearest[0].function));
}

Path path_between(const PciFunction& gpu, const Nic& nic, Distance reach,
                  const std::vector<Outcome>& outcomes) {
  Path path{nic.name};
  const auto worsen = [&](Outlook outlook, const std::string& cause) {
    if (outlook > path.outlook) path.causes.clear();
    path.outlook = std::max(path.outlook, outlook);
    if (outlook == path.outlook) add_once(path.causes, cause);
  };
  if (nic.function != nullptr) path.distance = distance(gpu, *nic.function);
  if (path.distance > reach) worsen(Outlook::impaired, "gpu-nic-distance");
  if (nic.device == nullptr) worsen(Outlook::blocked, "rdma-device-missing");

  for (const auto& [cause, impact, faults, unknown, harmed] : outcomes) {
    if (impact == Impact::none) continue;
    if (unknown) worsen(Outlook::unknown, cause);
    if (harmed.contains({"", ""}) || harmed.contains({gpu.address, ""}) ||
        harmed.contains({"", nic.name}) || harmed.contains({gpu.address, nic.name})) {
      worsen(impact == Impact::blocks ? Outlook::blocked : Outlook::impaired, cause);
    }
  }
  return path;
}

std::vector<Gpu> paths_of(const Facts& facts, const std::vector<Outcome>& outcomes) {
  if (!facts.pci.known() || !facts.rdma.known()) return {};
  std::vector<Gpu> gpus;
  const std::vector<Nic> nics = nics_of(facts);
  for (const auto& function : gpus_of(facts)) {
    Gpu gpu{function.address, model_of(facts, function).value_or("")};
    throw_if_interrupted();
    const Distance reach = reach_of(function, nics);
    for (const auto& nic : nics) gpu.paths.push_back(path_between(function, nic, reach, outcomes));
    gpus.push_back(gpu);
  }
  return gpus;
}

std::map<std::string, Strings> upstream_of(const Facts& facts) {
  std::map<std::string, Strings> upstream;
  if (!facts.pci.known() || !facts.rdma.known()) return upstream;
  const auto add = [&](const std::string& name, const PciFunction& function) {
    upstream[name] = concatenated({function.host_bridge}, function.bridges);
  };
  for (const auto& gpu : gpus_of(facts)) add(gpu.address, gpu);
  for (const auto& nic : nics_of(facts)) {
    if (nic.function != nullptr) add(nic.name, *nic.function);
  }
  return upstream;
}

/// Why there is nothing to examine.
std::optional<std::string> lack_of_gpus(const Facts& facts) {
  if (facts.smi.known() && (facts.smi->hung || !facts.smi->gpus.empty())) return std::nullopt;
  try {
    if (!gpus_of(facts).empty()) return std::nullopt;
    return "This machine has no NVIDIA GPU, so there is nothing to examine.";
  } catch (const UnknownFact& unknown) {
    return fmt::format("It is unknown whether this machine has an NVIDIA GPU: {}.", unknown.what());
  }
}

bool is_settled(const Facts& facts) {
  return !is_booting(facts) && (!facts.changing.known() || facts.changing->empty());
}

/// A one-line summary of the node. Unknown facts are left out, since the checks report them.
std::string overview_of(const Facts& facts) {
  Strings parts;
  const auto add = [&](const auto& part) {
    try {
      add_once(parts, part());
    } catch (const UnknownFact&) {
    }
  };
  add([&] { return "Linux " + facts.system->kernel; });
  add([&] { return facts.system->container ? "in a container" : ""; });
  add([&] {
    if (!is_loaded(facts, "nvidia")) return std::string();
    return (facts.loaded->open_driver ? "open driver " : "driver ") + driver_version(facts);
  });
  add([&] { return loaded_peer_client(facts); });
  add([&] { return is_loaded(facts, "nvidia") && !dmabuf_obstacle(facts) ? "dma-buf" : ""; });
  return join(parts, ", ");
}

}  // namespace

std::string name_of(Outlook outlook) {
  constexpr std::array names{"works", "unknown", "impaired", "blocked"};
  return names.at(static_cast<std::size_t>(outlook));
}

Strings Diagnosis::causes() const {
  Strings all;
  for (const auto& finding : findings) all.push_back(finding.cause);
  return all;
}

std::optional<std::string> Diagnosis::why_not_ranked_first(const std::string& cause) const {
  if (findings.empty()) return "the diagnosis found none";
  if (findings[0].cause == cause) return std::nullopt;
  return "the diagnosis ranks " + findings[0].cause + " first";
}

std::optional<std::string> Diagnosis::why_not_ruled_out(const std::string& cause) const {
  if (find_cause(findings, cause) != nullptr) return cause + " is still found";
  if (!includes(diagnosable_causes(), cause))
    return "a node's state does not show whether " + cause + " is gone";
  if (!unknown.contains(cause)) return std::nullopt;
  return fmt::format("it is unknown whether {} is gone: {}", cause, unknown.at(cause));
}

Strings diagnosable_causes() {
  Strings causes;
  for (const auto& check : all_checks()) add_once(causes, check.cause);
  return causes;
}

namespace {

Diagnosis judge(const Facts& facts, const Expectation& expected) {
  std::vector<Outcome> outcomes;
  const auto no_gpus = lack_of_gpus(facts);
  if (!no_gpus) run_checks(all_checks(), facts, expected, outcomes);
  run_checks(checks_for(expected), facts, {.accepted = expected.accepted}, outcomes);

  Diagnosis diagnosis{.findings = findings_of(outcomes),
                      .gpus = paths_of(facts, outcomes),
                      .overview = no_gpus.value_or(overview_of(facts)),
                      .upstream = upstream_of(facts),
                      .settled = is_settled(facts)};
  if (no_gpus) {
    // That is a finding only if the node should have GPUs.
    diagnosis.examined = find_cause(diagnosis.findings, "device-missing") != nullptr;
    if (!diagnosis.examined) diagnosis = {.overview = *no_gpus, .examined = false};
    for (const auto& cause : diagnosable_causes()) outcomes.push_back({cause, {}, {}, no_gpus});
  }
  for (const auto& outcome : outcomes) {
    if (find_cause(diagnosis.findings, outcome.cause) != nullptr) continue;
    if (outcome.unknown) diagnosis.unknown.emplace(outcome.cause, *outcome.unknown);
    if (!no_gpus) diagnosis.ruled_out.insert(outcome.cause);
  }
  for (const auto& each : diagnosis.unknown) diagnosis.ruled_out.erase(each.first);
  return diagnosis;
}

}  // namespace

Diagnosis diagnose(const Facts& facts, const Expectation& expected) {
  Facts completed = facts;
  if (!expected.machine.empty())
    completed.expected_rails = profile_of(expected.machine).devices().nics;
  return judge(completed, expected);
}

Diagnosis diagnose(Node& node) { return diagnose(facts_of(survey_node(node))); }

}  // namespace gdrlab
