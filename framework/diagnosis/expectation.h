#pragma once

#include <filesystem>
#include <memory>

#include "framework/diagnosis/facts.h"

namespace gdrlab {

/// What a site says that a node should be like.
struct Expectation {
  std::string machine;                    ///< A machine profile, or empty.
  std::shared_ptr<const Facts> baseline;  ///< A good node, or null.
  Strings accepted;  ///< Each is CAUSE, or CAUSE:DEVICE for one GPU or adapter.

  [[nodiscard]] bool accepts(const std::string& cause, const Strings& devices = {}) const;
};

/// Throws InputError unless it is a bundle of a node with GPUs.
std::shared_ptr<const Facts> load_baseline(const std::filesystem::path& bundle);

/// Throws InputError unless the text can be among Expectation::accepted.
void check_acceptance(const std::string& text);

}  // namespace gdrlab
