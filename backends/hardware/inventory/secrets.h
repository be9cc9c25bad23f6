#pragma once

#include <map>

#include "framework/support/files.h"
#include "framework/support/yaml.h"

namespace gdrlab::hardware {

/// The passwords that a node's hooks get, as environment variables and in no other way.
class Secrets {
 public:
  /// `source` is {env: NAME} or {file: PATH}. A variable is taken out of this process's
  /// environment, so that no other child inherits it.
  void add(const std::string& variable, const Yaml& source, const fs::path& folder);

  /// Throws TestbedError if one could not be read, which matters only to those who call hooks.
  [[nodiscard]] Strings environment() const;

  [[nodiscard]] std::string hidden_in(std::string text) const;

 private:
  std::map<std::string, std::string> values_;
  Strings missing_;
};

}  // namespace gdrlab::hardware
