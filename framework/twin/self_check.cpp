#include "framework/twin/self_check.h"

#include <fmt/core.h>

#include "framework/diagnosis/traits.h"

namespace gdrlab {
namespace {

using Faults = std::map<std::string, std::string>;  ///< The first evidence, by cause.

void add_faults(const Findings& findings, Faults& faults) {
  for (const auto& finding : findings) {
    if (finding.severity != Severity::info)
      faults.emplace(finding.cause, finding.evidence.empty() ? "" : finding.evidence[0]);
    add_faults(finding.consequences, faults);
  }
}

Faults faults_in(const Diagnosis& diagnosis) {
  Faults faults;
  add_faults(diagnosis.findings, faults);
  return faults;
}

void compare(const Facts& node, StepContext& context) {
  const Facts twin = facts_of(survey_node(context.node));
  const Diagnosis of_node = diagnose(node);
  const Diagnosis of_twin = diagnose(twin);
  if (!of_twin.examined) throw StepFailure(of_twin.overview);

  Faults nodes = faults_in(of_node);
  const Strings impossible = faults_of_silicon(of_node);
  Strings report;
  bool differs = false;
  for (const auto& [cause, evidence] : faults_in(of_twin)) {
    if (nodes.erase(cause) > 0) {
      report.push_back("both have " + cause);
    } else if (of_node.unknown.contains(cause)) {
      report.push_back(fmt::format("the twin has {}, of which the bundle tells nothing", cause));
    } else {
      report.push_back(fmt::format("only the twin has {}: {}", cause, evidence));
      differs = true;
    }
  }
  for (const auto& [cause, evidence] : nodes) {
    report.push_back(fmt::format("only the node has {}: {}", cause, evidence));
    differs |= !includes(impossible, cause);
  }
  if (report.empty()) report.emplace_back("neither has a fault");

  const ByName<std::string> twins_traits = traits_of(twin);
  for (const auto& [trait, value] : traits_of(node)) {
    if (value != "unknown" && value != twins_traits.at(trait))
      report.push_back(
          fmt::format("{}: {} on the node, {} on the twin", trait, value, twins_traits.at(trait)));
  }
  const std::string text = printable(join(report, "\n"));
  if (differs) throw StepFailure("the twin's faults are not the node's:\n" + indent(text, "  "));
  *context.remark = text;
}

}  // namespace

Step same_findings_as(std::shared_ptr<const Facts> node) {
  return custom_step("compare", "compare the twin with the bundle",
                     [node = std::move(node)](StepContext& context) { compare(*node, context); });
}

Strings faults_of_silicon(const Diagnosis& diagnosis) {
  static const Strings of_silicon{
      "adapter-firmware-fault",   "driver-unresponsive", "gpu-init-failed",
      "gpu-memory-remap-pending", "gpu-throttled",       "gpu-xid",
      "imex-channel-missing",     "nvlink-down",         "nvlink-fabric-stale"};
  Strings causes;
  for (const auto& [cause, evidence] : faults_in(diagnosis)) {
    if (includes(of_silicon, cause)) causes.push_back(cause);
  }
  return causes;
}

}  // namespace gdrlab
