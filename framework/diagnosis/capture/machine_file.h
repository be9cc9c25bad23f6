#pragma once

#include "framework/base/yaml.h"
#include "framework/machine/profile.h"

namespace gdrlab {

// A machine is known by the name of a built-in profile, or by the absolute path of a file. That
// file is a profile, a bundle, the output of `lspci -vvv` or hwloc's XML. All of these functions
// throw InputError if there is no such machine.

/// From what a user gives on the command line, or in a YAML file.
std::string find_machine(const std::string& name_or_file);
std::string find_machine(const Yaml& name_or_file);

/// A file is read only once.
const MachineProfile& profile_of(const std::string& machine);

/// What messages call the machine.
std::string label_of_machine(const std::string& machine);

/// Reads the file anew.
MachineProfile read_machine(const std::filesystem::path& file);

}  // namespace gdrlab
