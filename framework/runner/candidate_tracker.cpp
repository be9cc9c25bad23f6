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

void CandidateTracker::verify(Testbed& testbed) {
  if (verified_.size() == context_.candidates.size()) return;
  const PackageManager& packages = testbed.package_manager(0);
  const PackageVersions installed = packages.installed(testbed.node(0));
  for (const auto& candidate : context_.candidates) {
    const std::string& name = candidate.record.name;
    if (!installed.contains(name) || awaits_upgrade(candidate.record, testbed.packages()) ||
        !verified_.insert(name).second)
      continue;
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
