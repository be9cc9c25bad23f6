#include "framework/results/private_text.h"

#include "framework/base/privacy.h"

namespace gdrlab {
namespace {

void clean(std::string& text) { text = without_private_text(std::move(text)); }

void clean(Strings& texts) {
  for (auto& text : texts) clean(text);
}

void clean(Findings& findings) {
  for (auto& finding : findings) {
    clean(finding.evidence);
    clean(finding.remedy);
    clean(finding.next_check);
    clean(finding.consequences);
  }
}

}  // namespace

void remove_private_text(ScenarioResult& result) {
  clean(result.message);
  for (auto& step : result.steps) {
    step.kernel_log = without_logins(step.kernel_log);
    for (auto* text : {&step.id, &step.description, &step.message, &step.output, &step.kernel_log})
      clean(*text);
  }
  clean(result.diagnosis.findings);
  for (auto& unknown : result.diagnosis.unknown) clean(unknown.second);
  clean(result.earlier_findings);
  clean(result.kernel_traces);
  clean(result.known_traces);
}

}  // namespace gdrlab
