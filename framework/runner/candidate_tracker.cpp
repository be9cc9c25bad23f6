#include "framework/runner/candidate_tracker.h"

#include <algorithm>

namespace gdrlab {
namespace {

/// Whether the node has so far been given only another build of the package, to upgrade from.
bool awaits_upgrade(const PackageRecord& candidate, const std::set<PackageRecord>& handed) {
  return !handed.contains(candidate) &&
         std::ranges::count(handed, candidate.name, &PackageRecord::name) > 0;
}

}  // namespace

Steps CandidateTracker::image_replacement() const {
  const Candidates candidates = among({}, false);
  if (candidates.empty()) return {};
  Strings names;
  for (const auto& candidate : candidates) names.push_back(candidate.record.name);
  // A guest is to be as if its image had been made with them. A real node gets a real upgrade.
  const bool afresh = context_.backend.fleet() == nullptr;
  Step step = custom_step("candidate", "replace the image's " + join(names, ", "),
                          [=](StepContext& context) {
                            context.packages.reinstall(context.node, candidates);
                            if (afresh) context.packages.drop_obsolete_files(context.node, names);
                          });
  step.effect = PackageEffect::installs;
  step.packages = names;
  return {step};
}

Candidates CandidateTracker::brought_by(const Step& step) const {
  try {
    return among(step.packages, step.with_recommends);
  } catch (const StepFailure&) {
    return context_.candidates;
  }
}

void CandidateTracker::mark_involved(const Step& step) {
  for (const auto& candidate : brought_by(step)) involved_.insert(candidate.record.name);
}

void CandidateTracker::mark_involved(const Testbed& testbed) {
  const std::set<PackageRecord> handed = testbed.packages();
  for (const auto& candidate : context_.candidates) {
    if (handed.contains(candidate.record)) involved_.insert(candidate.record.name);
  }
}

void CandidateTracker::note_displaced(const Steps& setup, Testbed& testbed) {
  const auto names_a_build = [&](const Step& step) {
    return std::ranges::any_of(context_.roles.packages(step.packages), [](const auto& package) {
      const auto [name, source] = PackageName::parse(package);
      return contains(name, "=") || !includes({"", "matching"}, source);
    });
  };
  if (context_.candidates.empty() || std::ranges::none_of(setup, names_a_build)) return;
  const PackageVersions installed = testbed.package_manager(0).installed(testbed.node(0));
  for (const auto& [file, record, control] : context_.candidates) {
    const auto own = installed.find(record.name);
    if (own != installed.end() && own->second != record.version &&
        !awaits_upgrade(record, testbed.packages()))
      displacing_.insert(*own);
  }
}

void CandidateTracker::verify(Testbed& testbed) {
  if (verified_.size() == context_.candidates.size()) return;
  const PackageManager& packages = testbed.package_manager(0);
  const PackageVersions installed = packages.installed(testbed.node(0));
  for (const auto& candidate : context_.candidates) {
    const std::string& name = candidate.record.name;
    if (!installed.contains(name) || awaits_upgrade(candidate.record, testbed.packages())) continue;
    if (displacing_.contains(name) && displacing_.at(name) == installed.at(name)) continue;
    if (!verified_.insert(name).second) continue;
    const Progress::Task task(context_.progress, "check the files of the candidate " + name);
    packages.verify(testbed.node(0), candidate);
    involved_.insert(name);
  }
}

Candidates CandidateTracker::among(const Strings& packages, bool with_recommends) const {
  Candidates found = context_.candidates;
  if (found.empty()) return found;
  const Strings names =
      context_.backend.closure(context_.roles.packages(packages), with_recommends);
  std::erase_if(found, [&](const Candidate& each) { return !includes(names, each.record.name); });
  return found;
}

}  // namespace gdrlab
