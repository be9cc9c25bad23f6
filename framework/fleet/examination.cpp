#include "framework/fleet/examination.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "framework/base/parallel.h"
#include "framework/diagnosis/causes.h"
#include "framework/diagnosis/finding_text.h"
#include "framework/diagnosis/traits.h"

namespace gdrlab {
namespace {

Expectation expectation_for(const std::string& name, const Fleet& fleet,
                            const Examination& examination) {
  Expectation expected = fleet.expectation(name);
  if (examination.expected.baseline) expected.baseline = examination.expected.baseline;
  expected.accepted = concatenated(expected.accepted, examination.expected.accepted);
  return expected;
}

void noting_problems(NodeReport& report, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    report.problem = error.what();
  }
}

bool has_a_cause_for(const Diagnosis& diagnosis, const std::string& effect) {
  return std::ranges::any_of(diagnosis.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && Causes::known().leads_to(finding.cause, effect);
  });
}

/// Evidence of the rails that failed between two nodes whose other rails work, by node. An end is
/// left out if only the other end shows a reason.
ByName<Strings> unreachable_rails(const FleetReport& report) {
  std::set<std::string> show_a_reason;
  for (const auto& node : report.nodes) {
    if (has_a_cause_for(node.diagnosis, "rail-unreachable")) show_a_reason.insert(node.name);
  }
  ByName<Strings> evidence;
  for (const auto& pair : report.pairs) {
    for (const auto& [own, remote] : pair.failed_rails) {
      const std::string line = fmt::format("{} of {} did not reach {} of {}; {} other rails did",
                                           own, pair.from, remote, pair.to, pair.rails_held);
      for (const auto& [end, other] : {std::pair{pair.from, pair.to}, {pair.to, pair.from}}) {
        if (show_a_reason.contains(end) || !show_a_reason.contains(other))
          evidence[end].push_back(line);
      }
    }
  }
  return evidence;
}

void add_pairs(Fleet& fleet, const Examination& examination, FleetReport& report) {
  Strings ring;
  for (const auto& node : report.nodes) {
    if (node.diagnosis.examined) ring.push_back(node.name);
  }
  RingResult result = test_ring(ring, fleet.width(), std::bind_front(try_pair, std::ref(fleet)));
  report.pairs = std::move(result.pairs);

  ByName<std::size_t> passes;
  for (const auto& pair : report.pairs) {
    if (pair.outcome != PairOutcome::passed) continue;
    ++passes[pair.from];
    ++passes[pair.to];
  }
  const ByName<Strings> unreachable = unreachable_rails(report);
  for (auto& node : report.nodes) {
    const auto add = [&](Finding finding) {
      if (expectation_for(node.name, fleet, examination).accepts(finding.cause))
        finding.severity = Severity::info;
      Findings& findings = node.diagnosis.findings;
      findings.insert(std::ranges::upper_bound(findings, finding.severity, {}, &Finding::severity),
                      std::move(finding));
      findings = Causes::known().conclude(findings);
    };
    if (result.blamed.contains(node.name)) {
      add({.cause = "transfers-fail", .evidence = result.blamed.at(node.name)});
    } else if (unreachable.contains(node.name) && result.blamed.empty()) {
      add({.cause = "rail-unreachable", .evidence = unreachable.at(node.name), .certain = false});
    } else if (passes[node.name] >= 2) {
      node.diagnosis.ruled_out.insert("transfers-fail");
    }
  }
}

void look_at(Fleet& fleet, const Examination& examination, NodeReport& report) {
  fleet.visit(report.name, [&](Node& node) {
    const Survey survey = survey_remote_node(node, examination.timeout);
    const Facts facts = facts_of(survey);
    report.traits = traits_of(facts);
    report.diagnosis = diagnose(facts, expectation_for(report.name, fleet, examination));
    if (examination.keep) examination.keep(report.name, survey);
  });
}

void drain_or_resume(Fleet& fleet, const Examination& examination, NodeReport& report) {
  const auto reason = lasting_reason_to_drain(report.diagnosis, examination.pause, [&] {
    NodeReport again{report.name};
    look_at(fleet, examination, again);
    return again.diagnosis;
  });
  if (reason) {
    fleet.drain(report.name, *reason);
    report.drained = true;
  } else if (is_clean(report.diagnosis)) {
    report.resumed = fleet.resume(report.name, std::bind_front(may_resume, report.diagnosis));
  }
}

auto likeness(const NodeReport& node) {
  const Diagnosis& diagnosis = node.diagnosis;
  return std::tuple(node.problem, node.traits, node.drained, node.resumed, diagnosis.overview,
                    describe(diagnosis.findings), diagnosis.unknown);
}

}  // namespace

FleetReport examine(Fleet& fleet, const Examination& examination) {
  FleetReport report;
  for (const auto& name : examination.nodes) report.nodes.push_back({name});
  const auto for_each_node = [&](const auto& work) {
    in_parallel(report.nodes.size(), fleet.width(), [&](std::size_t i) {
      noting_problems(report.nodes[i], [&] { work(fleet, examination, report.nodes[i]); });
    });
  };
  for_each_node(look_at);
  if (examination.pairs) add_pairs(fleet, examination, report);
  if (examination.drain) for_each_node(drain_or_resume);
  return report;
}

std::vector<NodeGroup> groups_of(const FleetReport& report) {
  std::vector<NodeGroup> groups;
  std::map<decltype(likeness(NodeReport())), std::size_t> places;
  for (const auto& node : report.nodes) {
    const auto [place, is_new] = places.emplace(likeness(node), groups.size());
    if (is_new) groups.push_back({{}, &node});
    groups[place->second].names.push_back(node.name);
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
  if (seen.contains(ExitStatus::ok) && seen.contains(ExitStatus::nothing_ran)) {
    seen.insert(ExitStatus::testbed_error);
  }
  for (const auto status : {ExitStatus::failure, ExitStatus::testbed_error, ExitStatus::ok}) {
    if (seen.contains(status)) return status;
  }
  return ExitStatus::nothing_ran;
}

}  // namespace gdrlab
