#include "framework/explore/page.h"

#include <fmt/core.h>

#include "framework/explore/find_text.h"
#include "framework/report/html/html.h"

namespace gdrlab::explore {
namespace {

using namespace html;

Html ending_of(const Trial& trial) {
  if (trial.fault) {
    const Fault& fault = *trial.fault;
    return badge("broke") +
           styled("span", "faint", " " + (fault.cause.empty() ? fault.symptom : fault.cause));
  }
  if (!trial.refusal.empty())
    return badge("refused") + styled("span", "faint", " " + lines(trial.refusal).at(0));
  return badge("held") + styled("span", "faint", " " + join(trial.findings, ", "));
}

/// The routes all have the same first `depth` actions.
Html tree_of(const std::vector<Route>& routes, std::size_t depth, const Exploration& exploration,
             const Plan& plan) {
  std::map<std::size_t, std::vector<Route>> by_action;
  for (const auto& route : routes) by_action[route[depth]].push_back(route);
  Html items;
  for (const auto& [action, branch] : by_action) {
    const Trial& trial = exploration.trial_of(branch[0]);
    const bool ends = branch.size() == 1 && trial.ended_at.value_or(branch[0].size() - 1) == depth;
    items +=
        tag("li", Html(plan.label(action) + " ") +
                      (ends ? ending_of(trial) : tree_of(branch, depth + 1, exploration, plan)));
  }
  return styled("ul", "routes", items);
}

Html section_of(const Find& find, const Plan& plan) {
  const auto link = [&](const std::string& path) { return tag("a", {{"href", path}}, path); };
  const bool has_files = find.is_confirmed;
  return styled(
      "div", "finding",
      tag("p", badge(standing_of(find)) + " " + describe(find, plan)) +
          tag("dl",
              term("Scenario", find.known_as) +
                  term("Other order", find.witness ? plan.describe(*find.witness) : "") +
                  term("Flow", has_files ? link("found/" + find.name + ".yaml") : Html()) +
                  term("Bug report", has_files ? link("found/" + find.name + ".md") : Html()) +
                  term("Fresh run", link("logs/" + find.name + "/report.html"))) +
          (find.output.empty() ? Html() : tag("pre", last_lines(find.output, 25))));
}

}  // namespace

std::string describe_coverage(const Exploration& exploration) {
  const auto& [routes, pairs, triples] = exploration.coverage;
  const std::size_t tried = exploration.tried.size();
  return fmt::format(
      "{} of {} routes tried{}; {} of {} ordered pairs and {} of {} ordered triples covered", tried,
      routes.all,
      routes.done > tried ? fmt::format(", and {} more cannot get further", routes.done - tried)
                          : "",
      pairs.done, pairs.all, triples.done, triples.all);
}

std::string standing_of(const Find& find) {
  if (!find.is_confirmed) return "did not repeat";
  return find.known_as.empty() ? "new" : "known";
}

std::string page_of(const Exploration& exploration, const Plan& plan) {
  Html body = tag("p", describe_coverage(exploration) + ".") + tag("h2", "Finds");
  for (const auto& find : exploration.finds) body += section_of(find, plan);
  if (exploration.finds.empty()) body += tag("p", "None.");
  body += tag("h2", "Routes") + tree_of(exploration.tried, 0, exploration, plan);
  return page("gdrlab explore: " + plan.start.summary, body);
}

}  // namespace gdrlab::explore
