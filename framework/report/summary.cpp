#include "framework/report/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "framework/base/command.h"
#include "framework/report/diagnosis.h"
#include "framework/report/matrix.h"

namespace gdrlab {
namespace {

std::string against_baseline(const ScenarioResult& result) {
  if (!result.baseline) return {};
  return fmt::format("  ({} {})", has_regressed(result) ? "REGRESSED from" : "was",
                     baseline_in_brief(result));
}

std::string earlier_in_brief(const ScenarioResult& result) {
  Strings causes;
  for (const auto& finding : result.earlier_findings) {
    if (finding.severity != Severity::info) causes.push_back(finding.cause);
  }
  return join(causes, ", ");
}

std::string describe_coverage(const RunResult& run) {
  std::string text = run.candidates.empty() ? "" : "\n\nCandidates:";
  for (const auto& candidate : run.candidates) {
    const Strings ids = coverage(run, candidate.name);
    text += fmt::format("\n  {} {}: {}", candidate.name, candidate.version,
                        ids.empty() ? "not tested" : join(ids, ", "));
  }
  if (candidates_went_untested(run) && run.candidates.empty()) {
    text += "\nerror: no scenario installed a package from --repo, so --ab compared nothing.";
  } else if (candidates_went_untested(run)) {
    text +=
        "\nerror: no scenario installed a candidate. Without a pattern, gdrlab picks those that "
        "do.";
  }
  return text;
}

}  // namespace

std::string describe(const ScenarioResult& result) {
  Strings details{result.message};
  if (any_fault(result.diagnosis.findings)) {
    const Finding& root = result.diagnosis.findings.front();
    details.push_back((root.severity == Severity::error ? "cause:     " : "warning:   ") +
                      root.cause);
    for (const auto& line : root.evidence) details.push_back("evidence:  " + line);
    details.push_back("remedy:    " + root.remedy);
  } else if (result.verdict == Verdict::failed) {
    details.emplace_back("cause:     unknown");
  }
  if (const std::string earlier = earlier_in_brief(result); !earlier.empty())
    details.push_back("earlier:   " + earlier);
  if (result.fault_origin) details.push_back("fault:     " + describe_origin(result));
  if (!result.running.kernel.empty()) details.push_back("running:   " + describe(result.running));
  details.push_back(describe_unknown(result.diagnosis));
  for (const auto& trace : result.kernel_traces) {
    if (!contains(result.message, trace)) details.push_back("trace:     " + trace);
  }
  for (const auto& trace : result.known_traces) details.push_back("known:     " + trace);
  if (!result.nodes.empty()) details.push_back("nodes:     " + join(result.nodes, ", "));
  if (!result.stand_ins.empty()) {
    details.push_back("stand-ins: " +
                      join({result.stand_ins.begin(), result.stand_ins.end()}, ", "));
  }
  for (const auto& note : result.emulation_notes) details.push_back("note:      " + note);
  return fmt::format("{}: {} in {}\n{}", result.id, name_of(result.verdict),
                     format_duration(result.duration), indent(join(details, "\n"), "  "));
}

std::string cause_in_brief(const ScenarioResult& result) {
  const Findings& findings = result.diagnosis.findings;
  if (!any_fault(findings)) return result.verdict == Verdict::failed ? "unknown" : "";
  return findings[0].cause + (result.fault_origin == FaultOrigin::modelled ? " (modelled)" : "");
}

std::string baseline_in_brief(const ScenarioResult& result) {
  return name_of(result.baseline.value()) + (result.fails_anew ? " in another way" : "");
}

std::string describe_origin(const ScenarioResult& result) {
  if (!result.fault_origin) return {};
  if (result.fault_origin == FaultOrigin::real) return "from real software";
  if (result.fault_origin == FaultOrigin::unknown) return "from real software or from a stand-in";
  return "modelled by the stand-in for " +
         join({result.modelled_by.begin(), result.modelled_by.end()}, ", ");
}

std::string describe(const Running& running) {
  if (running.kernel.empty()) return {};
  return fmt::format("Linux {}, {}", running.kernel,
                     running.driver.empty() ? "no driver" : "driver " + running.driver);
}

std::string summarise(const RunResult& run) {
  std::string table;
  for (const auto& result : run.scenarios) {
    table +=
        fmt::format("{:<10}  {}{}\n", name_of(result.verdict), result.id, against_baseline(result));
  }
  std::string text = table + tally(run) + (run.scenarios.empty() ? "" : describe_coverage(run));
  for (const auto& matrix : matrices_of(run)) text += "\n\n" + describe(matrix);
  return text;
}

std::string tally(const RunResult& run) {
  std::map<Verdict, int> counts;
  std::map<Verdict, int> modelled;
  for (const auto& result : run.scenarios) {
    ++counts[result.verdict];
    if (result.fault_origin == FaultOrigin::modelled) ++modelled[result.verdict];
  }
  Strings totals;
  for (const auto& [verdict, count] : counts) {
    totals.push_back(fmt::format("{} {}", count, name_of(verdict)));
    if (modelled.contains(verdict))
      totals.back() += fmt::format(" ({} modelled)", modelled[verdict]);
  }
  if (!run.unfinished.empty())
    totals.push_back(fmt::format("{} unfinished", run.unfinished.size()));
  if (!run.left_out.empty())
    totals.push_back(fmt::format("{} left out by the budget", run.left_out.size()));
  return totals.empty() ? "No scenario ran." : join(totals, ", ");
}

std::string command_for(const std::string& command, const RunResult& run,
                        const ScenarioResult& result) {
  const auto& [driver, kernel] = result.variant;
  const std::string id = result.variant.base_of(result.id);
  Strings options = run.options;
  if (!driver.empty()) options.insert(options.end(), {"--driver", driver});
  if (!kernel.empty()) options.insert(options.end(), {"--kernel", kernel});
  const auto topology = std::ranges::find(options, "--topology");  // It also adds fabric/site.
  if (id != "fabric/site" && options.end() - topology >= 2) options.erase(topology, topology + 2);
  const Strings rest =
      id.starts_with("-") ? concatenated(options, {"--", id}) : concatenated({id}, options);
  return shell_join(concatenated({"gdrlab", command}, rest));
}

std::string describe(const std::vector<Likeness>& twin) {
  std::size_t width = 0;
  for (const auto& row : twin) width = std::max(width, row.aspect.size());
  std::string text = "The twin, beside its node:";
  for (const auto& row : twin) {
    text += fmt::format("\n  {:<7}  {:<{}}  {}", row.is_same() ? "same" : "DIFFERS", row.aspect,
                        width, row.node);
    if (!row.is_same()) text += fmt::format("\n  {:<7}  {:>{}}  {}", "", "twin:", width, row.twin);
  }
  return text;
}

}  // namespace gdrlab
