#include "framework/report/html/diagnosis_page.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/fleet/host_list.h"
#include "framework/report/diagnosis.h"
#include "framework/report/fleet.h"
#include "framework/report/html/pci_picture.h"

namespace gdrlab {
namespace html {
namespace {

Html block(const std::string& text) { return text.empty() ? Html() : tag("pre", text); }

Html account_of(const Finding& finding) {
  Html consequences;
  for (const auto& each : finding.consequences) consequences += account_of(each);
  return styled("div", "finding",
                badge(name_of(finding.severity)) + " " + tag("b", finding.cause) +
                    (finding.certain ? "" : " (possible)") +
                    tag("dl", term("Meaning", finding.meaning) +
                                  term("Evidence", block(join(finding.evidence, "\n"))) +
                                  term("Remedy", block(finding.remedy)) +
                                  term("To confirm", block(finding.next_check))) +
                    (consequences.empty()
                         ? Html()
                         : tag("details", tag("summary", "What follows from it") + consequences)));
}

Html examined(const Diagnosis& diagnosis) {
  if (!diagnosis.examined) return tag("p", diagnosis.overview);
  return tag("p", diagnosis.overview) +
         (diagnosis.findings.empty() ? tag("p", "No fault was found.") : Html()) +
         html::account_of(diagnosis);
}

Html standing_of(const NodeReport& node) {
  if (!node.diagnosis.examined) return badge("not examined");
  if (!any_fault(node.diagnosis.findings))
    return node.diagnosis.unknown.empty() ? styled("span", "badge passed", "no fault")
                                          : badge("partly unknown");
  const auto errors =
      std::ranges::count(node.diagnosis.findings, Severity::error, &Finding::severity);
  return badge(errors > 0 ? "failed" : "warning");
}

Html table_of(const std::vector<PairResult>& pairs) {
  if (pairs.empty()) return {};
  Html others;
  Html passed;
  for (const auto& pair : pairs) {
    (pair.outcome == PairOutcome::passed ? passed : others) +=
        row({pair.from, pair.to, badge(name_of(pair.outcome)), pair.message});
  }
  return tag("h2", "Pairs") + table({"From", "To", "Outcome", ""}, others + passed);
}

}  // namespace

Html account_of(const Diagnosis& diagnosis) {
  Html all;
  for (const auto& finding : diagnosis.findings) all += account_of(finding);
  if (!diagnosis.unknown.empty()) {
    all += tag("details",
               tag("summary", fmt::format("Not checked: {} causes", diagnosis.unknown.size())) +
                   block(describe_unknown(diagnosis)));
  }
  return all + pci_picture(diagnosis);
}

}  // namespace html

std::string diagnosis_page(const Diagnosis& diagnosis) {
  return html::page("gdrlab doctor", html::examined(diagnosis));
}

std::string fleet_page(const FleetReport& report) {
  using namespace html;
  Html rows;
  Html sections;
  std::vector<NodeGroup> groups = groups_of(report);
  std::ranges::reverse(groups);  // The outliers first.
  for (const NodeGroup& group : groups) {
    const NodeReport& node = *group.first;
    const std::string names = fold_hosts(group.names);
    rows += row({tag("a", {{"href", "#" + node.name}}, names), std::to_string(group.names.size()),
                 standing_of(node) + (node.drained ? " drained" : ""),
                 join(node.diagnosis.causes(), ", ")});
    sections +=
        tag("h2", {{"id", node.name}}, names) + block(node.problem.value_or("")) +
        (group.names.size() > 1 ? styled("p", "faint", "The picture is " + node.name + "'s.")
                                : Html()) +
        examined(node.diagnosis);
  }
  return page(fmt::format("gdrlab doctor: {} nodes", report.nodes.size()),
              table({"Nodes", "Count", "State", "Causes"}, rows) + block(describe_traits(report)) +
                  table_of(report.pairs) + sections);
}

}  // namespace gdrlab
