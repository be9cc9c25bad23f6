#include "framework/diagnosis/logs/attribution.h"

#include <algorithm>
#include <utility>

#include "framework/diagnosis/causes.h"
#include "framework/diagnosis/logs/ranking.h"

namespace gdrlab {
namespace {

bool is_new(const Finding& finding, const Diagnosis& before) {
  if (!before.examined || before.unknown.contains(finding.cause)) return false;
  const Finding* earlier = find_cause(before.findings, finding.cause);
  return finding.severity < (earlier != nullptr ? earlier->severity : Severity::info);
}

/// Moves the findings that satisfy `belongs` into `causes`, and returns the rest. Consequences are
/// searched too, because an old finding may have a new consequence.
Findings take_causes(Findings findings, const std::function<bool(const Finding&)>& belongs,
                     Findings& causes) {
  Findings rest;
  for (auto& finding : findings) {
    if (belongs(finding)) {
      causes.push_back(std::move(finding));
      continue;
    }
    finding.consequences = take_causes(std::move(finding.consequences), belongs, causes);
    rest.push_back(std::move(finding));
  }
  return rest;
}

}  // namespace

Findings findings_in(const std::string& output) {
  static const explain::Signatures signatures = explain::Signatures::built_in();
  explain::Scanner scanner(signatures.all());
  scanner.scan_text("output", output);
  return rank(signatures, scanner.take_sightings());
}

Attribution attribute(const Diagnosis& before, const Findings& now, const Findings& in_output) {
  const auto is_shown = [&](const Finding& finding) {
    const Finding* shown = find_cause(in_output, finding.cause);
    return shown != nullptr && shown->severity != Severity::info;
  };
  const auto belongs = [&](const Finding& each) { return is_shown(each) || is_new(each, before); };
  Attribution result;
  result.earlier = take_causes(now, belongs, result.causes);
  for (const auto& finding : in_output) {
    if (!is_shown(finding) || find_cause(now, finding.cause) != nullptr) continue;
    const auto first_effect = std::ranges::find_if(result.causes, [&](const Finding& each) {
      return Causes::known().leads_to(finding.cause, each.cause);
    });
    result.causes.insert(first_effect, finding);
  }

  // Causes that the failed step's output shows rank above those that are merely new on the node.
  const std::function<bool(const Finding&)> leads_to_output = [&](const Finding& finding) {
    return is_shown(finding) || std::ranges::any_of(finding.consequences, leads_to_output);
  };
  std::ranges::stable_sort(result.causes, {}, [&](const Finding& finding) {
    return std::tuple(!leads_to_output(finding), !finding.certain);
  });
  return result;
}

Attribution suspect_candidates(const std::set<std::string>& candidates, Attribution attribution) {
  if (!attribution.causes.empty()) return attribution;
  const auto names_one = [&](const Finding& finding) {
    return finding.severity != Severity::info &&
           std::ranges::any_of(split(finding.remedy, " ,;'`"),
                               [&](const std::string& word) { return candidates.contains(word); });
  };
  attribution.earlier = take_causes(std::move(attribution.earlier), names_one, attribution.causes);
  for (auto& cause : attribution.causes) cause.certain = false;
  return attribution;
}

}  // namespace gdrlab
