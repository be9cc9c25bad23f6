#include "framework/fleet/examination.h"

#include <algorithm>

#include "framework/diagnosis/causes.h"
#include "framework/diagnosis/machine.h"
#include "framework/diagnosis/stack.h"
#include "framework/support/parallel.h"

namespace gdrlab {
namespace {

std::map<std::string, std::string> traits_of(const Facts& facts) {
  std::map<std::string, std::string> traits;
  const auto note = [&](const std::string& name, const std::function<std::string()>& find) {
    try {
      const std::string value = find();
      traits[name] = value.empty() ? "none" : value;
    } catch (const UnknownFact&) {
      traits[name] = "unknown";
    }
  };
  note("kernel", [&] { return facts.system->kernel; });
  note("driver", [&] { return driver_version(facts); });
  note("peer_client", [&] { return loaded_peer_client(facts); });
  note("gpus", [&] { return std::to_string(gpus_of(facts).size()); });
  note("adapters", [&] { return std::to_string(nics_of(facts).size()); });
  note("ofed", [&] {
    const Package* package = installed(facts, "mlnx-ofed-kernel-*");
    if (package == nullptr) package = installed(facts, "*mlnx-ofa_kernel*");
    return package != nullptr ? package->version : "";
  });
  return traits;
}

void noting_problems(NodeReport& report, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    report.problem = error.what();
  }
}

void add_pairs(Fleet& fleet, FleetReport& report) {
  Strings ring;
  for (const auto& node : report.nodes) {
    if (node.diagnosis.examined) ring.push_back(node.name);
  }
  RingResult result = test_ring(ring, fleet.width(), std::bind_front(try_pair, std::ref(fleet)));
  report.pairs = std::move(result.pairs);
  for (auto& node : report.nodes) {
    if (!result.blamed.contains(node.name)) continue;
    const Finding finding{.cause = "transfers-fail", .evidence = result.blamed.at(node.name)};
    node.diagnosis.findings.push_back(Causes::known().conclude({finding}).at(0));
  }
}

}  // namespace

FleetReport examine(Fleet& fleet, const Examination& examination) {
  FleetReport report;
  for (const auto& name : examination.nodes) report.nodes.push_back({name});
  in_parallel(report.nodes.size(), fleet.width(), [&](std::size_t i) {
    NodeReport& each = report.nodes[i];
    noting_problems(each, [&] {
      fleet.visit(each.name, [&](Node& node) {
        const Facts facts = facts_of(survey_remote_node(node, examination.timeout));
        each.traits = traits_of(facts);
        each.diagnosis = diagnose_as(facts, fleet.expected_machine(each.name));
      });
    });
  });
  if (examination.pairs) add_pairs(fleet, report);

  for (auto& node : report.nodes) {
    const auto reason = reason_to_drain(node.diagnosis);
    if (!examination.drain || !reason) continue;
    noting_problems(node, [&] {
      fleet.drain(node.name, *reason);
      node.drained = true;
    });
  }
  return report;
}

std::optional<std::string> reason_to_drain(const Diagnosis& diagnosis) {
  const auto error = std::ranges::find(diagnosis.findings, Severity::error, &Finding::severity);
  if (error == diagnosis.findings.end()) return std::nullopt;
  return "gdrlab: " + error->cause;
}

std::vector<NodeGroup> groups_of(const FleetReport& report) {
  const auto likeness = [](const NodeReport& node) {
    return std::tuple(node.problem, node.traits, node.diagnosis.causes(), node.diagnosis.unknown);
  };
  std::vector<NodeGroup> groups;
  for (const auto& node : report.nodes) {
    auto group = std::ranges::find(groups, likeness(node),
                                   [&](const NodeGroup& each) { return likeness(*each.first); });
    if (group == groups.end()) group = groups.insert(group, {{}, &node});
    group->names.push_back(node.name);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const NodeGroup& group) { return group.names.size(); });
  return groups;
}

ExitStatus exit_status(const Diagnosis& diagnosis, bool strict) {
  if (!diagnosis.examined) return ExitStatus::nothing_ran;
  const bool in_doubt = strict && !diagnosis.unknown.empty();
  return any_fault(diagnosis.findings) || in_doubt ? ExitStatus::failure : ExitStatus::ok;
}

ExitStatus exit_status(const FleetReport& report, bool strict) {
  std::set<ExitStatus> seen;
  for (const auto& node : report.nodes) {
    seen.insert(exit_status(node.diagnosis, strict));
    if (node.problem) seen.insert(ExitStatus::testbed_error);
  }
  for (const auto& pair : report.pairs) {
    if (pair.outcome == PairOutcome::error) seen.insert(ExitStatus::testbed_error);
    if (pair.outcome == PairOutcome::failed || (strict && pair.outcome == PairOutcome::skipped))
      seen.insert(ExitStatus::failure);
  }
  for (const auto status : {ExitStatus::failure, ExitStatus::testbed_error, ExitStatus::ok}) {
    if (seen.contains(status)) return status;
  }
  return ExitStatus::nothing_ran;
}

}  // namespace gdrlab
