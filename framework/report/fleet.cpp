#include "framework/report/fleet.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/diagnosis/finding_text.h"
#include "framework/fleet/host_list.h"
#include "framework/report/diagnosis.h"

namespace gdrlab {
namespace {

using NodesByValue = std::map<std::string, Strings>;

std::string counted(const Strings& names) {
  return fmt::format("{} node{}", names.size(), names.size() == 1 ? "" : "s");
}

/// "126 nodes on 535.261.03, 2 on 535.216.03 (dgx[017,093])"
std::string spread(const NodesByValue& by_value) {
  std::vector<std::pair<std::string, Strings>> ranked(by_value.begin(), by_value.end());
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& each) { return each.second.size(); });
  Strings parts;
  for (const auto& [value, names] : ranked) {
    const auto* word = contains(value, ".") && !contains(value, " ") ? "on" : "with";
    parts.push_back(
        parts.empty() ? fmt::format("{} {} {}", counted(names), word, value)
                      : fmt::format("{} {} {} ({})", names.size(), word, value, fold_hosts(names)));
  }
  return join(parts, ", ");
}

std::string describe(const NodeGroup& group) {
  const NodeReport& node = *group.first;
  const Diagnosis& diagnosis = node.diagnosis;
  std::string text = fmt::format("\n== {} ({}){}\n", fold_hosts(group.names), counted(group.names),
                                 node.drained   ? ", drained"
                                 : node.resumed ? ", resumed"
                                                : "");
  if (node.problem) text += *node.problem + "\n";
  if (!diagnosis.overview.empty()) text += diagnosis.overview + "\n";
  if (!diagnosis.examined) return text + "Not examined.\n";
  if (diagnosis.findings.empty())
    return text + "No fault was found.\n" + describe_unknown(diagnosis);
  return text + describe(diagnosis.findings) + describe_unknown(diagnosis);
}

std::string describe(const std::vector<PairResult>& pairs) {
  if (pairs.empty()) return {};
  std::string text = fmt::format(
      "\nBytes arrived between {} of {} pairs.\n",
      std::ranges::count(pairs, PairOutcome::passed, &PairResult::outcome), pairs.size());
  for (const auto& pair : pairs) {
    if (pair.outcome == PairOutcome::passed) continue;
    text += fmt::format("{} -> {}: {}\n{}\n", pair.from, pair.to, name_of(pair.outcome),
                        indent(pair.message, "  "));
  }
  return text;
}

}  // namespace

std::string describe_traits(const FleetReport& report) {
  std::map<std::string, NodesByValue> traits;
  for (const auto& node : report.nodes) {
    for (const auto& [trait, value] : node.traits) traits[trait][value].push_back(node.name);
  }
  std::string text;
  for (const auto& [trait, by_value] : traits)
    text += fmt::format("{:<19}{}\n", trait + ":", spread(by_value));
  return text;
}

std::string describe(const FleetReport& report) {
  std::string text = describe_traits(report);
  for (const auto& group : groups_of(report)) text += describe(group);
  return printable(text + describe(report.pairs));
}

std::string describe(const FleetChange& change) {
  std::string text = change.traits.empty() ? "No trait of any node has changed.\n" : "";
  for (const auto& [trait, by_values] : change.traits) {
    text += trait + ":\n";
    for (const auto& [values, names] : by_values) {
      const auto& [before, after] = values;
      text +=
          fmt::format("  {}: {}\n", fold_hosts(names),
                      before == after ? "still " + before : fmt::format("{} -> {}", before, after));
    }
  }
  text += "\nA fault that a node had before is left out.\n";
  for (const auto& group : groups_of(change.after)) text += describe(group);
  return printable(text);
}

std::string describe_standings(const Fleet& fleet, const Strings& names) {
  NodesByValue by_standing;
  for (const auto& name : names) {
    const auto [open_to, leased, quarantine] = fleet.standing(name);
    std::string words = open_to.empty() ? "read-only" : "open to " + join(open_to, " ");
    if (leased) words += "; leased";
    if (quarantine) words += "; in quarantine: " + *quarantine;
    by_standing[words].push_back(name);
  }
  std::string text;
  for (const auto& [words, alike] : by_standing)
    text += fmt::format("{}: {}\n", fold_hosts(alike), words);
  return printable(text);
}

}  // namespace gdrlab
