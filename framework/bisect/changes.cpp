#include "framework/bisect/changes.h"

#include <algorithm>

#include "framework/packages/relations.h"
#include "framework/packages/version.h"

namespace gdrlab::bisect {
namespace {

using Edges = std::vector<std::set<std::size_t>>;

bool meets(const Candidate& package, const Clause& clause) {
  return std::ranges::any_of(clause,
                             [&](const Relation& each) { return each.is_met_by(package.control); });
}

bool good_meets(const Change& change, const Clause& clause) {
  return change.good && meets(*change.good, clause);
}

/// For each change, those that dpkg would not let it do without.
Edges direct_needs(const std::vector<Change>& changes) {
  Edges needs(changes.size());
  for (std::size_t own = 0; own < changes.size(); ++own) {
    const std::vector<Clause> of_bad = dependencies_of(changes[own].bad.control);
    const auto& good = changes[own].good;
    const std::vector<Clause> of_good =
        good ? dependencies_of(good->control) : std::vector<Clause>{};
    for (std::size_t other = 0; other < changes.size(); ++other) {
      const auto only_bad_meets = [&](const Clause& each) {
        return meets(changes[other].bad, each) && !good_meets(changes[other], each);
      };
      const auto only_good_meets = [&](const Clause& each) {
        return good_meets(changes[other], each) && !meets(changes[other].bad, each);
      };
      if (std::ranges::any_of(of_bad, only_bad_meets)) needs[own].insert(other);
      if (std::ranges::any_of(of_good, only_good_meets)) needs[other].insert(own);
    }
  }
  // A new package comes only with the one that needs it, as a kernel does with its metapackage.
  for (std::size_t added = 0; added < changes.size(); ++added) {
    const auto needs_it = [&](const auto& each) { return each.contains(added); };
    if (!changes[added].good && std::ranges::count_if(needs, needs_it) == 1)
      needs[added].insert(
          static_cast<std::size_t>(std::ranges::find_if(needs, needs_it) - needs.begin()));
  }
  return needs;
}

void add_reachable(std::size_t from, const Edges& edges, std::set<std::size_t>& reached) {
  if (!reached.insert(from).second) return;
  for (const std::size_t next : edges[from]) add_reachable(next, edges, reached);
}

}  // namespace

std::map<std::string, PackageRecord> final_packages(const RunResult& run,
                                                    const ScenarioResult& result) {
  std::map<std::string, PackageRecord> packages;
  for (const auto& package : run.platform.packages) packages[package.name] = package;
  std::set<std::string> handed;
  for (const auto& package : result.packages) {
    PackageRecord& kept = packages[package.name];
    const bool is_first = handed.insert(package.name).second;
    if (is_first || run.candidates.contains(package) ||
        (!run.candidates.contains(kept) && is_older(kept.version, package.version)))
      kept = package;
  }
  return packages;
}

Groups::Groups(std::vector<Change> changes)
    : changes_(std::move(changes)), needs_(changes_.size()) {
  const Edges direct = direct_needs(changes_);
  // Changes need the same set exactly if they need each other. A group needs more than those do
  // that it needs, so the sizes give the order.
  std::map<std::tuple<bool, std::size_t, std::set<std::size_t>>, std::vector<std::size_t>> by_needs;
  for (std::size_t change = 0; change < changes_.size(); ++change) {
    auto& needs = needs_[change];
    add_reachable(change, direct, needs);
    const bool alters_image =
        std::ranges::any_of(needs, [&](std::size_t each) { return changes_[each].is_in_image; });
    by_needs[{alters_image, needs.size(), needs}].push_back(change);
  }
  for (const auto& [key, group] : by_needs) {
    groups_.push_back(group);
    if (!std::get<bool>(key)) ++beside_image_;
  }
}

std::set<std::size_t> Groups::members(const Mix& groups) const {
  std::set<std::size_t> all;
  for (const std::size_t group : groups)
    all.insert(groups_.at(group).begin(), groups_[group].end());
  return all;
}

std::set<std::size_t> Groups::with_needs(const Mix& groups) const {
  std::set<std::size_t> all;
  for (const std::size_t change : members(groups))
    all.insert(needs_[change].begin(), needs_[change].end());
  return all;
}

}  // namespace gdrlab::bisect
