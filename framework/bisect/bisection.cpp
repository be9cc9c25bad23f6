#include "framework/bisect/bisection.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/runner/run.h"

namespace gdrlab::bisect {
namespace {

/// How a run of the scenario went, as far as that does not depend on its packages' names.
struct Course {
  explicit Course(const ScenarioResult& result)
      : verdict(result.verdict == Verdict::fixed ? Verdict::passed : result.verdict) {
    for (const auto& step : result.steps) {
      if (step.outcome == StepOutcome::broke)
        broken_step = step.phase == "candidate" ? "replacing the image's packages" : step.label();
    }
  }

  [[nodiscard]] std::string text() const {
    return name_of(verdict) + (broken_step.empty() ? "" : " at '" + broken_step + "'");
  }
  bool operator==(const Course&) const = default;

  Verdict verdict;
  /// The last one, so a remedy that breaks is told from the known breakage.
  std::string broken_step;
};

Mix first(std::size_t count) {
  Mix mix;
  while (mix.size() < count) mix.insert(mix.size());
  return mix;
}

class Bisector {
 public:
  Bisector(Backend& backend, Progress& progress, const Request& request)
      : backend_(backend),
        progress_(progress),
        request_(request),
        good_(result_in(request.good, request.scenario.id, "--good")),
        bad_(result_in(request.bad, request.scenario.id, "--bad")) {
    if (Course(good_) == Course(bad_))
      throw InputError(fmt::format("{} is {} in both runs, so there is nothing to find", good_.id,
                                   Course(good_).text()));
  }

  Bisection bisect() && {
    groups_.emplace(changes());
    choose_base();
    progress_.say(fmt::format("{} packages differ, in {} groups that can move apart.\n",
                              groups_->changes().size(), groups_->size()));

    const Mix culprits = find_culprits(count_suspects(), std::bind_front(&Bisector::judge, this));
    const std::set<std::size_t> members = groups_->members(culprits);
    Bisection found{.runs = courses_.size()};
    for (const std::size_t change : groups_->with_needs(culprits))
      (members.contains(change) ? found.culprits : found.needed)
          .push_back(groups_->changes()[change]);
    return found;
  }

 private:
  /// Sees both verdicts repeat, and returns how many of the first groups give the bad one. It first
  /// tries to do without the image's packages, which make a run slow. That run stands for the good
  /// or the bad one, whichever it is like.
  std::size_t count_suspects() {
    const std::size_t all = groups_.value().size();
    const std::size_t quick = groups_.value().beside_image();
    const Outcome outcome = quick > 0 && quick < all ? judge(first(quick)) : Outcome::unusable;
    if (outcome != Outcome::bad) expect(first(all), Outcome::bad, "bad", bad_);
    if (outcome != Outcome::good) expect({}, Outcome::good, "good", good_);
    return outcome == Outcome::bad ? quick : all;
  }

  std::optional<Candidate> find(const PackageRecord& package) {
    if (const auto file = request_.find_file(package)) return load_upload({*file}).candidates.at(0);
    lost_.push_back(package.name + " " + package.version);
    return std::nullopt;
  }

  std::vector<Change> changes() {
    const Progress::Task task(progress_, "find the packages of both runs");
    const auto goods = final_packages(request_.good, good_);
    std::vector<Change> all;
    for (const auto& [name, record] : final_packages(request_.bad, bad_)) {
      const auto good = goods.find(name);
      const bool is_new = good == goods.end();
      // A candidate is for the node's own architecture. A user's image has no checksums.
      if ((!is_new && good->second == record) || contains(name, ":") || record.sha256.empty())
        continue;
      const auto bad = find(record);
      // Stand-ins are made for the driver that a node has.
      if (!bad || !bad->control.field("Stand-In").empty()) continue;
      all.push_back(
          {is_new || good->second.sha256.empty() ? std::nullopt : find(good->second), *bad,
           std::ranges::count(request_.bad.platform.packages, name, &PackageRecord::name) > 0});
    }
    if (!lost_.empty()) {
      throw InputError(fmt::format(
          "these packages are in neither the cache nor the archive:\n{}\nGive their folder with "
          "--package, or a day on which the archive had them with --snapshot.",
          indent(join(lost_, "\n"), "  ")));
    }
    if (all.empty())
      throw InputError(
          "the two runs have the same packages, so none is to blame. `gdrlab compare` shows where "
          "they part.");
    return all;
  }

  /// The good run's packages that its sources would not give today.
  void choose_base() {
    Strings names;
    for (const auto& change : groups_.value().changes()) names.push_back(change.bad.record.name);
    PackageVersions offered = backend_.offered(names).value_or(PackageVersions{});
    for (const auto& change : groups_.value().changes()) {
      const auto& good = change.good;
      if (good && offered[good->record.name] != good->record.version)
        base_[good->record.name] = *good;
    }
    for (const auto& record : request_.good.candidates) {
      if (const auto candidate = find(record)) base_[record.name] = *candidate;
    }
  }

  const Course& course_of(const Mix& mix) {
    const std::set<std::size_t> changes = groups_.value().with_needs(mix);
    if (courses_.contains(changes)) return courses_.at(changes);

    std::map<std::string, Candidate> chosen = base_;
    Strings names;
    for (const std::size_t number : changes) {
      const Candidate& bad = groups_.value().changes()[number].bad;
      chosen[names.emplace_back(bad.record.name)] = bad;
    }
    RunRequest run{.scenarios = {request_.scenario},
                   .packages = request_.packages,
                   .out = request_.out / fmt::format("run-{}", courses_.size() + 1)};
    for (const auto& each : chosen) run.packages.candidates.push_back(each.second);
    progress_.say(fmt::format("Run {}, with the bad run's: {}", courses_.size() + 1,
                              names.empty() ? "nothing" : join(names, ", ")));
    const ScenarioResult result = run_scenarios(backend_, progress_, run).scenarios.at(0);
    if (result.verdict == Verdict::error) throw TestbedError(result.message);
    return courses_.emplace(changes, result).first->second;
  }

  Outcome judge(const Mix& mix) {
    const Course& course = course_of(mix);
    if (course == Course(bad_)) return Outcome::bad;
    // An upgrade that had nothing to do in the good run has something in a mix.
    const bool is_good = course == Course(good_) ||
                         (course.verdict == Verdict::passed && good_.verdict == Verdict::skipped);
    return is_good ? Outcome::good : Outcome::unusable;
  }

  void expect(const Mix& mix, Outcome outcome, const char* name, const ScenarioResult& earlier) {
    if (judge(mix) == outcome) return;
    throw TestbedError(fmt::format(
        "the {} run's verdict does not repeat: it was {}, and with its packages it is now {}. "
        "Either the scenario is not steady, or the runs differ in more than their packages.",
        name, Course(earlier).text(), course_of(mix).text()));
  }

  Backend& backend_;
  Progress& progress_;
  const Request& request_;
  const ScenarioResult& good_;
  const ScenarioResult& bad_;
  Strings lost_;
  std::optional<Groups> groups_;
  std::map<std::string, Candidate> base_;
  std::map<std::set<std::size_t>, Course> courses_;  ///< By the changes that each run had.
};

}  // namespace

const ScenarioResult& result_in(const RunResult& run, const std::string& id, const char* option) {
  const auto found = std::ranges::find(run.scenarios, id, &ScenarioResult::id);
  if (found == run.scenarios.end())
    throw InputError(fmt::format("the run of {} has no result for {}", option, id));
  if (found->verdict == Verdict::error)
    throw InputError(fmt::format(
        "in the run of {}, {} is an error, which tells nothing of its packages", option, id));
  return *found;
}

Bisection bisect(Backend& backend, Progress& progress, const Request& request) {
  return Bisector(backend, progress, request).bisect();
}

}  // namespace gdrlab::bisect
