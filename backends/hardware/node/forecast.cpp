#include "backends/hardware/node/forecast.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/base/interrupt.h"
#include "framework/node/operations.h"
#include "framework/packages/apt/dpkg.h"
#include "framework/packages/move.h"
#include "framework/packages/package_name.h"

namespace gdrlab::hardware {
namespace {

/// A temporary folder on a node, which the destructor removes.
class RemoteScratch {
 public:
  explicit RemoteScratch(Node& node)
      : node_(node),
        path_(trim(check_fixture(node, "make a folder",
                                 {{"mktemp", "-d", "/var/tmp/gdrlab-apt.XXXXXX"}}))) {}
  RemoteScratch(const RemoteScratch&) = delete;
  RemoteScratch& operator=(const RemoteScratch&) = delete;
  ~RemoteScratch() {
    try {
      const Uninterrupted to_the_end;
      node_.run({{"rm", "-rf", "--", path_}});
    } catch (...) {  // If the node is lost, that has been reported already.
    }
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  Node& node_;
  fs::path path_;
};

/// Predicts what steps would do to a node's packages. apt simulates against the node as it is now,
/// so each planned change makes the later predictions less certain.
class Forecast {
 public:
  Forecast(Node& node, const Facts& facts, const PackageSources& sources)
      : traits_(SitePackages::NodeTraits::of(node, facts)),
        state_(package_state(node)),
        scratch_(node),
        packages_(node, sources, traits_, scratch_.path()) {}

  /// Whether the steps so far are known to leave every package as it is.
  [[nodiscard]] bool changes_nothing() const { return !is_uncertain_ && changes_.empty(); }

  void add(const StepOutline& step) {
    const auto is_installed = [&](const auto& each) {
      return any_glob_matches(names_on_node(step.purged), each.first);
    };
    is_uncertain_ |=
        step.effect == PackageEffect::unknown || std::ranges::any_of(traits_.image, is_installed);
    if (step.targets) {
      add_move(step.description, *step.targets);
    } else if (!step.packages.empty()) {
      add_packages(step);
    }
    follows_script_ |= step.effect == PackageEffect::unknown;
  }

 private:
  void add_packages(const StepOutline& step) {
    const auto request = PackageRequest::of(step.packages, step.with_recommends);
    std::optional<PackageVersions> changes;
    try {
      changes = packages_.foresee(request, changes_);
      check_way_back(step);
    } catch (const Unmet&) {
      if (!follows_script_ || !packages_.has_source(request.source)) throw;
      return;  // The script may bring a repository or a driver.
    }
    if (step.effect != PackageEffect::installs) return;
    if (changes && changes_nothing() && !step.moves.empty()) check_moves(step, *changes);
    is_uncertain_ |= !changes;
    if (changes) changes_.merge(*changes);
  }

  /// A rollout needs a way there and a way back.
  void add_move(const std::string& description, const Strings& targets) {
    const Move move = Move::to(targets, traits_.image, state_);
    const auto changes = packages_.foresee(move.request, changes_);
    if (!changes) throw Unmet("apt finds no way to " + description);
    if (std::ranges::none_of(move.family, [&](auto& name) { return changes->contains(name); })) {
      throw Unmet(fmt::format("'{}' would leave {} at the same version, so it tests nothing",
                              description, move.family.at(0)));
    }
    Strings needed;
    for (const auto& each : *changes) {
      if (traits_.image.contains(each.first) &&
          (!targets.empty() || includes(move.family, each.first)))
        needed.push_back(each.first);
    }
    packages_.expect_image_versions(needed);
    changes_.insert(changes->begin(), changes->end());
  }

  void check_moves(const StepOutline& step, const PackageVersions& changes) const {
    const auto is_changed = [&](const std::string& name) { return changes.contains(name); };
    const Strings family = state_.built_with(step.moves);
    if (std::ranges::any_of(family, is_changed)) return;
    throw Unmet(fmt::format("'{}' would leave {} at the same version, so it tests nothing",
                            step.description, join(names_on_node(step.moves), ", ")));
  }

  /// A step that goes back to the image's version of a package needs that version in some
  /// repository, if an earlier step will have replaced it.
  void check_way_back(const StepOutline& step) {
    Strings previous = step.packages;
    std::erase_if(previous,
                  [](const auto& each) { return PackageName::parse(each).source != "previous"; });
    Strings needed = state_.built_with(previous);
    std::erase_if(needed, [&](const auto& name) {
      return !changes_.contains(name) || !traits_.image.contains(name);
    });
    packages_.expect_image_versions(needed);
  }

  SitePackages::NodeTraits traits_;
  PackageState state_;
  RemoteScratch scratch_;
  SitePackages packages_;
  PackageVersions changes_;
  bool is_uncertain_ = false;
  bool follows_script_ = false;
};

}  // namespace

void forecast(Node& node, const Facts& facts, const PackageSources& sources,
              const PlannedSteps& planned) {
  const auto has_packages = [](const std::vector<StepOutline>& steps) {
    return std::ranges::any_of(steps, [](const auto& step) {
      return !step.packages.empty() || !step.purged.empty() || step.targets;
    });
  };
  if (!has_packages(planned.setup) && !has_packages(planned.when) && !has_packages(planned.then))
    return;

  Forecast future(node, facts, sources);
  for (const auto& step : planned.setup) future.add(step);
  for (const auto& step : planned.when) future.add(step);
  if (future.changes_nothing() &&
      std::ranges::any_of(planned.when, is_meant_to_change, &StepOutline::effect))
    throw Unmet(no_package_changes);
  for (const auto& step : planned.then) future.add(step);
}

}  // namespace gdrlab::hardware
