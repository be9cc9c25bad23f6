#include "framework/diagnosis/draining.h"

#include <algorithm>
#include <thread>

#include "framework/base/interrupt.h"
#include "framework/diagnosis/causes.h"

namespace gdrlab {
namespace {

using Drains = Causes::Drains;

/// The highest drain urgency of the finding and its consequences.
Drains urgency_of(const Finding& finding) {
  if (finding.severity != Severity::error || !finding.certain) return Drains::never;
  const Causes& causes = Causes::known();
  Drains urgency = causes.all()[causes.rank(finding.cause)].drains;
  for (const auto& each : finding.consequences) urgency = std::max(urgency, urgency_of(each));
  return urgency;
}

/// The findings that call for a drain, the most urgent first.
Findings grounds_to_drain(const Diagnosis& diagnosis) {
  const Drains least = diagnosis.settled ? Drains::if_it_lasts : Drains::at_once;
  Findings grounds = diagnosis.findings;
  std::erase_if(grounds, [&](const Finding& each) { return urgency_of(each) < least; });
  std::ranges::stable_sort(grounds, std::greater(), urgency_of);
  return grounds;
}

constexpr std::string_view own_reason = "gdrlab: ";

std::string reason_for(const Finding& finding) { return std::string(own_reason) + finding.cause; }

}  // namespace

std::optional<std::string> reason_to_drain(const Diagnosis& diagnosis) {
  const Findings grounds = grounds_to_drain(diagnosis);
  return grounds.empty() ? std::nullopt : std::optional(reason_for(grounds[0]));
}

std::optional<std::string> lasting_reason_to_drain(const Diagnosis& diagnosis,
                                                   std::chrono::seconds pause,
                                                   const std::function<Diagnosis()>& look_again) {
  const Findings grounds = grounds_to_drain(diagnosis);
  if (grounds.empty()) return std::nullopt;
  if (urgency_of(grounds[0]) == Drains::at_once) return reason_for(grounds[0]);

  for (const Stopwatch watch; watch.elapsed() < pause; std::this_thread::sleep_for(100ms)) {
    throw_if_interrupted();
  }
  for (const auto& again : grounds_to_drain(look_again())) {
    if (urgency_of(again) == Drains::at_once || find_cause(grounds, again.cause) != nullptr) {
      return reason_for(again);
    }
  }
  return std::nullopt;
}

bool is_own_reason(const std::string& reason) { return reason.starts_with(own_reason); }

bool is_clean(const Diagnosis& diagnosis) {
  return diagnosis.examined && diagnosis.settled &&
         std::ranges::count(diagnosis.findings, Severity::error, &Finding::severity) == 0;
}

bool may_resume(const Diagnosis& diagnosis, const std::string& reason) {
  if (!is_own_reason(reason) || !is_clean(diagnosis)) return false;
  const std::string cause = reason.substr(own_reason.size());
  const Finding* found = find_cause(diagnosis.findings, cause);
  return found != nullptr ? found->severity == Severity::info : diagnosis.ruled_out.contains(cause);
}

}  // namespace gdrlab
