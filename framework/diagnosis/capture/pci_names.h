#pragma once

#include "framework/diagnosis/facts.h"

namespace gdrlab {

/// Sets the class, vendor and device of a function from the two halves of lspci's heading, which
/// has numbers, names or both. Returns false if the device's id was guessed from its name. Throws
/// InputError for a GPU or an adapter whose name is unknown.
bool identify(PciFunction& function, const std::string& class_text, const std::string& device_text);

}  // namespace gdrlab
