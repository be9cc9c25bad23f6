#pragma once

#include "framework/results/confirmation.h"

namespace gdrlab {

/// The verdicts with a column for each run, the worst on top, and then each scenario.
std::string results_page(const std::vector<RunResult>& runs);

/// Like results_page() for one run, with links to the logs beside it.
std::string report_page(const RunResult& run);

/// Like results_page() for two runs, with their differences.
std::string comparison_page(const RunResult& before, RunResult after);

}  // namespace gdrlab
