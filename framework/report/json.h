#pragma once

#include "framework/diagnosis/causes.h"
#include "framework/fleet/record.h"
#include "framework/results/confirmation.h"
#include "framework/scenario/scenario.h"

namespace gdrlab {

// The formats are in docs/results.md. Fields may be added; none may be renamed or removed.

std::string comparison_json(const Comparison& comparison);
std::string confirmation_json(const std::vector<ConfirmedScenario>& scenarios);
std::string fleet_json(const FleetReport& report);
std::string fleet_change_json(const FleetChange& change);
std::string results_json(const RunResult& run);
std::string diagnosis_json(const Diagnosis& diagnosis);
std::string findings_json(const Findings& findings);
std::string causes_json(const std::vector<Causes::Cause>& causes);
std::string catalogue_json(const std::vector<Scenario>& scenarios);

}  // namespace gdrlab
