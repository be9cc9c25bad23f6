#pragma once

#include <functional>

#include "framework/diagnosis/facts.h"

namespace gdrlab {

/// Something that should be the same on nodes of one kind.
struct NodeTrait {
  /// By device or setting. A trait of the whole node has one value, under "".
  using Values = ByName<std::string>;

  std::string name;
  std::function<Values(const Facts&)> read;  ///< Throws UnknownFact.
  bool is_of_devices = false;                ///< Another node may name the same devices otherwise.

  /// One line, as in "8 x 400G InfiniBand + 2 x down".
  [[nodiscard]] std::string summary(const Values& values) const;
};

const std::vector<NodeTrait>& node_traits();

/// The summary of each trait, by its name. One that could not be read is "unknown".
ByName<std::string> traits_of(const Facts& facts);

}  // namespace gdrlab
