#pragma once

#include <string>

namespace gdrlab {

/// A scenario's place in the matrix of --driver and --kernel. Either may be empty.
struct Variant {
  std::string driver;
  std::string kernel;

  /// What the scenario's id ends in, such as "@open,backports". Empty outside a matrix.
  [[nodiscard]] std::string suffix() const {
    if (driver.empty() && kernel.empty()) return {};
    return "@" + driver + (driver.empty() || kernel.empty() ? "" : ",") + kernel;
  }

  /// The id under which the catalogue has the scenario.
  [[nodiscard]] std::string base_of(const std::string& id) const {
    return id.ends_with(suffix()) ? id.substr(0, id.size() - suffix().size()) : id;
  }
};

}  // namespace gdrlab
