#pragma once

#include <map>

#include "framework/base/text.h"

namespace gdrlab {

using PackageVersions = std::map<std::string, std::string>;  ///< By name.

/// A package that was installed, removed or replaced. A version is empty where it was absent.
struct PackageMove {
  std::string name;
  std::string before;
  std::string after;
};

std::vector<PackageMove> moves_between(PackageVersions before, PackageVersions after);

/// Where a step takes its packages from. docs/scenarios.md describes each source.
struct Source {
  enum class Rule {
    enabled,    ///< It is used beside the node's usual repositories, and the highest version wins.
    preferred,  ///< Its versions win, even where they are lower.
    previous,   ///< The versions from which an upgrade starts win.
    matching,   ///< The version of the node's driver wins.
  };

  /// An empty name gives the default source. Throws InputError for an unknown name.
  static const Source& named(const std::string& name);
  static Strings names();

  std::string name;
  Rule rule = Rule::enabled;
  bool is_standard = true;  ///< Available to any node of the distribution without configuration.
};

/// A role or package with its source, as in "driver/previous".
struct PackageName {
  /// The name that stands for an upgrade of all installed packages.
  static constexpr auto everything = "*";

  static PackageName parse(const std::string& text);
  [[nodiscard]] std::string text() const;

  std::string name;
  std::string source;  ///< Empty for the default source.
};

/// The one other architecture whose packages a node can have.
inline constexpr auto foreign_architecture = "i386";

/// A name as apt takes it, in its parts: "libcuda1", ":i386" and "=535.261.03-1".
struct QualifiedName {
  static QualifiedName parse(const std::string& text);

  std::string name;
  std::string architecture;
  std::string version;
};

/// The name under which gdrlab knows a package: with ":i386" if it is of that architecture.
std::string name_with_architecture(const std::string& name, const std::string& architecture);

/// What a node's package manager calls these packages. A name may be a glob.
Strings names_on_node(const Strings& packages);

}  // namespace gdrlab
