#pragma once

#include "framework/base/files.h"
#include "framework/fleet/examination.h"

namespace gdrlab {

// A fleet's record is a folder with a bundle for each node, as NODE.tar.gz.

/// Makes the folder. Throws InputError if it is not empty, since a mix of two records would
/// mislead.
void start_record(const fs::path& folder);

void add_to_record(const fs::path& folder, const std::string& node, const Survey& survey);

bool is_record(const fs::path& folder);

struct FleetChange {
  /// Each node as it is now, with its earlier self for a baseline. So its faults are new ones.
  FleetReport after;

  /// For each trait that changed on some node: the nodes, by their value before and after.
  ByName<std::map<std::pair<std::string, std::string>, Strings>> traits;
};

/// Throws InputError for a bundle that cannot be read.
FleetChange compare_records(const fs::path& before, const fs::path& after);

}  // namespace gdrlab
