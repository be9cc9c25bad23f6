#pragma once

#include "framework/runner/involvement.h"

namespace gdrlab {

/// A scenario that installs and purges one package. Its id is package/NAME.
Scenario install_and_purge(const std::string& package);

/// The scenarios that install a candidate on their first node, followed by as few install-and-purge
/// scenarios as cover the remaining candidates.
std::vector<Scenario> scenarios_for(Involvement& involvement,
                                    const std::vector<Scenario>& catalogue);

}  // namespace gdrlab
