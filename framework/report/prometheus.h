#pragma once

#include "framework/fleet/examination.h"

namespace gdrlab {

// Prometheus' text format, as node_exporter's textfile collector reads it. docs/doctor.md lists the
// metrics. `now` is in seconds since the epoch.

std::string prometheus_text(const Diagnosis& diagnosis, std::time_t now);

/// Each sample has the label `node`.
std::string prometheus_text(const FleetReport& report, std::time_t now);

}  // namespace gdrlab
