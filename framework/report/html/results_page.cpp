#include "framework/report/html/results_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "framework/report/html/scenario_section.h"
#include "framework/report/matrix.h"
#include "framework/report/summary.h"

namespace gdrlab {
namespace html {
namespace {

using Runs = std::vector<RunResult>;

/// Lower is more urgent.
int urgency_of(const RunResult& run, const ScenarioResult& result) {
  if (has_regressed(result)) return 0;
  if (result.verdict == Verdict::failed) return 1;
  if (fails_run(result, run.policy)) return 2;
  return result.verdict == Verdict::fixed ? 3 : (result.verdict == Verdict::skipped ? 5 : 4);
}

Strings ids_by_urgency(const Runs& runs) {
  std::map<std::string, int> urgency;
  const auto note = [&](const std::string& id, int level) {
    int& lowest = urgency.try_emplace(id, level).first->second;
    lowest = std::min(lowest, level);
  };
  for (const auto& run : runs) {
    for (const auto& result : run.scenarios) note(result.id, urgency_of(run, result));
    for (const auto& id : run.unfinished) note(id, 6);
  }
  Strings ids;
  for (const auto& each : urgency) ids.push_back(each.first);
  std::ranges::stable_sort(ids, {}, [&](const std::string& id) { return urgency[id]; });
  return ids;
}

std::string label_of(const Runs& runs, std::size_t index) {
  const Platform& platform = runs[index].platform;
  return fmt::format("{}{} on {}", runs.size() > 1 ? fmt::format("{}: ", index + 1) : "",
                     platform.release, platform.backend);
}

std::string anchor_of(std::size_t run, const std::string& id) {
  return fmt::format("{}/{}", run + 1, id);
}

Html cell_of(std::size_t run, const ScenarioResult& result) {
  Html cell = tag("a", {{"href", "#" + anchor_of(run, result.id)}}, badge(name_of(result.verdict)));
  if (has_regressed(result)) cell += Html(" ") + badge("regressed");
  if (result.baseline && (result.baseline != result.verdict || result.fails_anew))
    cell += styled("span", "faint", " was " + baseline_in_brief(result));
  return cell;
}

Html table_of(const Matrix& matrix, std::size_t run) {
  Strings headings{matrix.id};
  for (const auto& kernel : matrix.kernels) headings.push_back(heading_of_column(matrix, kernel));
  Html rows;
  for (const auto& driver : matrix.drivers) {
    std::vector<Html> cells{heading_of_row(driver)};
    for (const auto& kernel : matrix.kernels) {
      const ScenarioResult* result = matrix.at(driver, kernel);
      cells.push_back(result == nullptr
                          ? styled("span", "faint", "not run")
                          : cell_of(run, *result) +
                                styled("span", "faint why", " " + cause_in_brief(*result)));
    }
    rows += row(cells);
  }
  return styled("div", "matrix", table(headings, rows));
}

Html verdicts(const Runs& runs, const Strings& ids) {
  Strings headings{"Scenario"};
  for (std::size_t i = 0; i < runs.size(); ++i) headings.push_back(label_of(runs, i));
  headings.emplace_back();
  const std::vector<ResultIndex> results(runs.begin(), runs.end());
  std::vector<std::set<std::string>> unfinished;
  for (const auto& run : runs)
    unfinished.emplace_back(run.unfinished.begin(), run.unfinished.end());

  Html rows;
  for (const auto& id : ids) {
    std::vector<Html> cells{id};
    std::string cause;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const ScenarioResult* result = results[i].find(id);
      if (result == nullptr) {
        cells.push_back(
            styled("span", "faint", unfinished[i].contains(id) ? "unfinished" : "not run"));
        continue;
      }
      cells.push_back(cell_of(i, *result));
      if (std::string own = cause_in_brief(*result); !own.empty()) cause = std::move(own);
    }
    cells.push_back(styled("span", "faint why", cause));
    rows += row(cells);
  }
  return table(headings, rows);
}

Html setting_of(const RunResult& run) {
  Strings candidates;
  for (const auto& candidate : run.candidates) {
    const Strings ids = coverage(run, candidate.name);
    candidates.push_back(fmt::format("{} {}: {}", candidate.name, candidate.version,
                                     ids.empty() ? "not tested" : join(ids, ", ")));
  }
  const auto& shard = run.shard;
  return tag("dl",
             term("Verdicts", tally(run)) + term("Image's kernel", run.platform.kernel) +
                 term("Updates", run.platform.updates) +
                 term("Accelerator", run.platform.accelerator) +
                 term("Shard", shard ? fmt::format("{} of {}", shard->number, shard->count) : "") +
                 term("Candidates", join(candidates, "\n")) +
                 term("Left out", join(run.left_out, ", ")) + term("Notes", join(run.notes, "\n")));
}

Html table_of(const std::vector<Likeness>& twin) {
  Html rows;
  for (const auto& each : twin)
    rows += row({each.aspect, each.node,
                 each.is_same() ? styled("span", "faint", "the same")
                                : badge("changed") + " " + each.twin});
  return twin.empty() ? Html() : styled("div", "matrix", table({"", "The node", "Its twin"}, rows));
}

/// For a page that does not lie beside the logs.
Runs without_logs(Runs runs) {
  for (auto& run : runs) {
    for (auto& result : run.scenarios) result.logs.clear();
  }
  return runs;
}

std::string page_of(const Runs& runs, const Html& differences) {
  const Strings ids = ids_by_urgency(runs);
  Html body;
  for (const auto& run : runs) {
    if (const auto reason = why_run_proves_nothing(run, run.policy))
      body += tag("p", badge("error") + " " + *reason);
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const auto& matrix : matrices_of(runs[i])) body += table_of(matrix, i);
  }
  body += verdicts(runs, ids) + differences;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    body += tag("h2", label_of(runs, i)) + setting_of(runs[i]) + table_of(runs[i].twin);
    const ResultIndex results(runs[i]);
    for (const auto& id : ids) {
      if (const ScenarioResult* result = results.find(id))
        body += scenario_section(runs[i], *result, anchor_of(i, id));
    }
  }
  return page(
      "gdrlab: " + (runs.size() == 1 ? tally(runs[0]) : fmt::format("{} runs", runs.size())), body);
}

}  // namespace
}  // namespace html

std::string report_page(const RunResult& run) { return html::page_of({run}, {}); }

std::string results_page(const std::vector<RunResult>& runs) {
  return html::page_of(html::without_logs(runs), {});
}

std::string comparison_page(const RunResult& before, RunResult after) {
  const bool confirms = spans_backends(before, after);
  const std::string differences =
      confirms ? describe(confirm(before, after)) : describe(compare(before, after));
  const ResultIndex earlier_results(before);
  for (auto& result : after.scenarios) {
    result.baseline.reset();
    result.fails_anew = false;
    result.parting.clear();
    if (const ScenarioResult* earlier = confirms ? nullptr : earlier_results.find(result.id))
      relate(result, *earlier, false);
  }
  return html::page_of(html::without_logs({before, after}),
                       html::tag("h2", "Differences") + html::tag("pre", differences));
}

}  // namespace gdrlab
