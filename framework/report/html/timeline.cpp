#include "framework/report/html/timeline.h"

#include <fmt/core.h>

namespace gdrlab::html {
namespace {

Html folded(const std::string& title, const std::string& text, bool is_open) {
  if (text.empty()) return {};
  return tag("details", is_open ? Html::Attributes{{"open", ""}} : Html::Attributes{},
             styled("summary", "faint", title) + tag("pre", text));
}

/// Removals are spelt out, since they are few and seldom wanted.
Html packages_of(const StepResult& step) {
  Strings came;
  Strings went;
  Strings moved;
  for (const auto& [name, before, after] : step.packages) {
    if (before.empty() || after.empty()) {
      (before.empty() ? came : went).push_back(fmt::format("{} {}{}", name, before, after));
    } else {
      moved.push_back(fmt::format("{} {} -> {}", name, before, after));
    }
  }
  const auto listing = [](const std::string& verb, const Strings& packages) {
    return folded(
        fmt::format("It {} {} package{}", verb, packages.size(), packages.size() == 1 ? "" : "s"),
        join(packages, "\n"), false);
  };
  return (went.empty() ? Html() : tag("p", tag("b", "It removed ") + join(went, ", ") + ".")) +
         listing("installed", came) + listing("replaced", moved);
}

Html story_of(const StepResult& step) {
  const bool broke = step.outcome == StepOutcome::broke;
  const Html story =
      (step.message.empty() ? Html() : tag("p", step.message)) + packages_of(step) +
      folded("The step", step.label() == step.description ? "" : step.description, false) +
      folded("The end of its output", step.output, broke) +
      folded("The end of the kernel's log", step.kernel_log, broke);
  return story.empty() ? story : styled("div", "evidence", story);
}

/// In results that have no starts, each step is taken to follow the one before.
std::vector<Seconds> starts_of(const std::vector<StepResult>& steps) {
  std::vector<Seconds> starts;
  Seconds end{};
  for (const auto& step : steps) {
    starts.push_back(step.start.value_or(end));
    end = starts.back() + step.duration;
  }
  return starts;
}

}  // namespace

Html timeline(const std::vector<StepResult>& steps) {
  if (steps.empty()) return {};
  const std::vector<Seconds> starts = starts_of(steps);
  Seconds total{0.1};
  for (std::size_t i = 0; i < steps.size(); ++i)
    total = std::max(total, starts[i] + steps[i].duration);

  Html all = tag("h3", "Steps");
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const StepResult& step = steps[i];
    const std::string outcome = name_of(step.outcome);
    const bool ran = step.outcome != StepOutcome::cached && step.outcome != StepOutcome::not_run;
    const std::string place =
        fmt::format("margin-left:{:.1f}%;width:{:.1f}%", std::min(100 * (starts[i] / total), 98.0),
                    100 * (step.duration / total));
    all +=
        styled("div", "step",
               badge(outcome) +
                   tag("span", styled("span", "faint", step.phase + ": ") + step.label()) +
                   styled("span", "faint kernel", step.kernel) +
                   styled("span", "track",
                          ran ? tag("span", {{"class", outcome}, {"style", place}}, {}) : Html()) +
                   styled("span", "faint", ran ? format_duration(step.duration) : "")) +
        story_of(step);
  }
  return all;
}

}  // namespace gdrlab::html
