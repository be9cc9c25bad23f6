#pragma once

#include "framework/report/html/html.h"
#include "framework/results/result.h"

namespace gdrlab::html {

/// Each step with its time, what it changed and what it printed.
Html timeline(const std::vector<StepResult>& steps);

}  // namespace gdrlab::html
