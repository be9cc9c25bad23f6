#include "framework/runner/agenda.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/base/errors.h"

namespace gdrlab {
namespace {

/// Estimates are rough, so a plan leaves some of its budget unused.
constexpr double planned_share = 0.85;

/// When each job is free again, and when each state or build is ready.
class Timetable {
 public:
  explicit Timetable(std::size_t jobs) : jobs_(jobs) {}

  [[nodiscard]] Seconds next_start() const { return std::ranges::min(jobs_); }
  [[nodiscard]] Seconds end() const { return std::ranges::max(jobs_); }

  /// When a scenario that started next would end. `products` gets what it would make on the way.
  Seconds end_of(const Estimate& estimate,
                 std::map<std::string, Seconds>* products = nullptr) const {
    Seconds set_up = next_start();
    for (const auto& stages : estimate.setups) {
      Seconds now = next_start();
      for (const auto& [product, time] : stages) {
        now = ready_.contains(product) ? std::max(now, ready_.at(product)) : now + time;
        if (products != nullptr) products->emplace(product, now);
      }
      set_up = std::max(set_up, now);
    }
    return set_up + estimate.rest;
  }

  void add(const Estimate& estimate) {
    const Seconds its_end = end_of(estimate, &ready_);
    *std::ranges::min_element(jobs_) = its_end;
  }

 private:
  std::vector<Seconds> jobs_;
  std::map<std::string, Seconds> ready_;
};

/// Each further scenario that tests the same thing tells less.
class Coverage {
 public:
  [[nodiscard]] double gain_from(const Proposal& proposal) const {
    double gain = 0;
    for (const auto& [subject, relevance] : proposal.relevance) {
      const auto earlier = weights_.find(subject);
      const double weight = relevance.weight;
      gain += weight * weight / (weight + (earlier == weights_.end() ? 0 : earlier->second));
    }
    return gain;
  }

  void add(const Proposal& proposal) {
    for (const auto& [subject, relevance] : proposal.relevance)
      weights_[subject] += relevance.weight;
  }

 private:
  std::map<std::string, double> weights_;
};

std::string reason_for(const Proposal& proposal) {
  Relevance best;
  for (const auto& [subject, relevance] : proposal.relevance) {
    if (relevance.weight > best.weight) best = relevance;
  }
  return proposal.is_required ? "it is under --require" : best.reason;
}

}  // namespace

Agenda Agenda::of(std::vector<Proposal> proposals, std::size_t jobs,
                  std::optional<Seconds> budget) {
  Agenda agenda{.jobs = jobs};
  Timetable timetable(jobs);
  Coverage coverage;
  const auto time_of = [&](const Proposal& each) {
    return timetable.end_of(each.estimate) - timetable.next_start();
  };
  const auto fits = [&](const Proposal& each) {
    return !budget || each.is_required ||
           timetable.end_of(each.estimate) <= *budget * planned_share;
  };
  const auto merit = [&](const Proposal& each) {
    return std::pair(each.is_required, coverage.gain_from(each) / (time_of(each).count() + 1));
  };

  while (!proposals.empty()) {
    const auto best = std::ranges::max_element(proposals, {}, merit);
    agenda.items.push_back(
        {best->id, reason_for(*best), time_of(*best), best->is_required || agenda.items.empty()});
    timetable.add(best->estimate);
    coverage.add(*best);
    proposals.erase(best);
    // What does not fit now never will: a shared state is no sooner ready for being shared.
    std::erase_if(proposals, [&](const Proposal& each) {
      if (!fits(each)) agenda.left_out.push_back(each.id);
      return !fits(each);
    });
  }
  std::ranges::sort(agenda.left_out);
  agenda.time = timetable.end();
  return agenda;
}

std::string describe(const Agenda& agenda) {
  std::size_t width = 0;
  for (const auto& item : agenda.items) width = std::max(width, item.id.size());
  std::string text =
      fmt::format("Chosen, the most telling first, to run {} at a time:\n", agenda.jobs);
  for (const auto& item : agenda.items) {
    text += fmt::format("  {:>12}  {:<{}}{}\n", format_duration(item.time), item.id,
                        item.reason.empty() ? 0 : width + 2, item.reason);
  }
  if (!agenda.left_out.empty())
    text += "The budget leaves out: " + join(agenda.left_out, ", ") + "\n";
  return text + "Estimate: " + format_duration(agenda.time);
}

Seconds parse_budget(const std::string& text) {
  static const RE2 part(
      R"((?i) *(\d{1,6}(?:\.\d{1,6})?) *(?:(h)(?:ours?|rs?)?|(m)(?:inutes?|ins?)?|s(?:econds?|ecs?)?) *)");
  re2::StringPiece rest(text);
  Seconds budget{};
  double count = 0;
  for (std::string hours, minutes; RE2::Consume(&rest, part, &count, &hours, &minutes);)
    budget += count * (!hours.empty()     ? Seconds(1h)
                       : !minutes.empty() ? Seconds(1min)
                                          : Seconds(1s));
  if (rest.empty() && budget >= 1s && budget <= 1000h) return budget;
  throw InputError(fmt::format(
      "--budget takes a time with its unit, such as 10m or 1h30m, from 1s to 1000h. '{}' is none.",
      text));
}

}  // namespace gdrlab
