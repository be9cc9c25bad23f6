#include "framework/report/html/scenario_section.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/report/html/diagnosis_page.h"
#include "framework/report/html/timeline.h"
#include "framework/report/summary.h"

namespace gdrlab::html {
namespace {

/// A relative address, whatever the path holds.
std::string address_of(const std::string& path) {
  std::string address = "./";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    address += std::isalnum(byte) != 0 || contains("/.-_", {&letter, 1})
                   ? std::string(1, letter)
                   : fmt::format("%{:02X}", byte);
  }
  return address;
}

Html links_to_logs(const ScenarioResult& result) {
  Html links;
  for (const auto& path : result.logs) {
    const std::string name =
        path.starts_with(result.id + "/") ? path.substr(result.id.size() + 1) : path;
    links += tag("a", {{"href", address_of(path)}}, name) + " ";
  }
  return links;
}

Html findings_of(const ScenarioResult& result) {
  Html all;
  const bool has_cause = !result.diagnosis.findings.empty();
  if (has_cause || result.verdict == Verdict::failed) all += tag("h3", "Cause");
  if (!has_cause && result.verdict == Verdict::failed) all += tag("p", "The cause is unknown.");
  all += html::account_of(result.diagnosis);
  if (result.earlier_findings.empty()) return all;
  return all + tag("h3", "The node's earlier state") +
         html::account_of(Diagnosis{.findings = result.earlier_findings});
}

/// The whole diagnosis comes after the steps, which can be long.
std::string first_evidence(const ScenarioResult& result) {
  const Findings& causes = result.diagnosis.findings;
  return causes.empty() || causes[0].evidence.empty() ? "" : causes[0].evidence[0];
}

std::string what_was_real(const ScenarioResult& result) {
  if (!result.nodes.empty() && !result.stand_ins.contains("gpu"))
    return "the nodes " + join(result.nodes, ", ");
  if (result.stand_ins.empty()) return {};
  return "the kernel, the boot chain, and each of the distribution's packages, NVIDIA's among them";
}

Html circumstances(const RunResult& run, const ScenarioResult& result) {
  const auto listed = [](const std::set<std::string>& names) {
    return join({names.begin(), names.end()}, ", ");
  };
  return tag(
      "dl",
      term("Evidence", first_evidence(result)) + term("Running", describe(result.running)) +
          term("Fault", describe_origin(result)) + term("Real", what_was_real(result)) +
          term("Stand-ins", listed(result.stand_ins)) +
          term("Emulation", listed(result.emulation_notes)) +
          term("Candidates", listed(result.candidates)) +
          term(run.policy.ab ? "Against the archive" : "Against the baseline", result.parting) +
          term("Logs", links_to_logs(result)) +
          term("Kernel traces", join(result.kernel_traces, "\n")) +
          term("Known traces", join(result.known_traces, "\n")) +
          term("To repeat it", tag("pre", command_for("run", run, result))));
}

}  // namespace

Html scenario_section(const RunResult& run, const ScenarioResult& result,
                      const std::string& anchor) {
  Html::Attributes attributes{{"class", "scenario"}};
  if (fails_run(result, run.policy) || result.verdict == Verdict::failed ||
      run.scenarios.size() == 1)
    attributes.emplace_back("open", "");
  return tag("details", attributes,
             tag("summary", badge(name_of(result.verdict)) + " " + tag("b", result.id) + " " +
                                styled("span", "faint", format_duration(result.duration))) +
                 tag("div", {{"id", anchor}},
                     tag("p", result.message) + circumstances(run, result) +
                         timeline(result.steps) + findings_of(result)));
}

}  // namespace gdrlab::html
