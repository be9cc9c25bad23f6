#pragma once

#include "framework/base/text.h"
#include "framework/packages/paragraph.h"

namespace gdrlab {

/// One name in a field such as Depends, as in "libcuda1 (>= 535)".
struct Relation {
  std::string name;
  std::string comparison;  ///< Empty if any version will do.
  std::string version;

  /// Whether the package meets it, itself or by what it provides.
  [[nodiscard]] bool is_met_by(const Paragraph& package) const;
};

/// Alternatives, of which one must be met.
using Clause = std::vector<Relation>;

/// From "a (>= 1) | b:any, c".
std::vector<Clause> clauses_in(const std::string& field);

/// Its Pre-Depends and Depends.
std::vector<Clause> dependencies_of(const Paragraph& package);

}  // namespace gdrlab
