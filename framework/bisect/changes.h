#pragma once

#include "framework/bisect/search.h"
#include "framework/results/result.h"

namespace gdrlab::bisect {

/// A package that the bad run has, and that the good run lacks or has in another build.
struct Change {
  std::optional<Candidate> good;
  Candidate bad;
  bool is_in_image = false;  ///< If so, a mix that has it can use no saved state.
};

/// The package at which a scenario's nodes ended, by name: a candidate, or else the highest
/// version.
std::map<std::string, PackageRecord> final_packages(const RunResult& run,
                                                    const ScenarioResult& result);

/// The changes in groups that can only move together. A group comes after those that it needs, and
/// those that leave the image as it is come first.
class Groups {
 public:
  explicit Groups(std::vector<Change> changes);

  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }

  /// How many groups leave the image as it is.
  [[nodiscard]] std::size_t beside_image() const { return beside_image_; }

  /// The numbers of the changes in these groups.
  [[nodiscard]] std::set<std::size_t> members(const Mix& groups) const;

  /// The same, with the changes that they need.
  [[nodiscard]] std::set<std::size_t> with_needs(const Mix& groups) const;

 private:
  std::vector<Change> changes_;
  /// For each change: itself, and all that must move with it.
  std::vector<std::set<std::size_t>> needs_;
  std::vector<std::vector<std::size_t>> groups_;
  std::size_t beside_image_ = 0;
};

}  // namespace gdrlab::bisect
