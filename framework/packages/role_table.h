#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "framework/base/text.h"
#include "framework/packages/package_name.h"

namespace gdrlab {

/// Maps the roles that scenarios name, such as "driver", to one distribution's packages.
class RoleTable {
 public:
  struct Role {
    Strings packages;
    std::string dkms_module;
    Strings alternatives;  ///< Patterns of other packages that can fill the role on a node.
  };

  RoleTable(std::string name, std::map<std::string, Role> roles);

  /// The distributions that have a role table.
  static const Strings& names();

  /// The table is named after the file, unless a name is given.
  static RoleTable load(const std::filesystem::path& file);
  static RoleTable load(const std::filesystem::path& file, const std::string& name);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// This table with `driver` and `bare-driver` standing for a series such as "open" or
  /// "tesla-470". An empty series changes nothing. Throws InputError if there is no such role.
  [[nodiscard]] RoleTable with_driver(const std::string& series) const;

  /// Replaces each role by its packages, which inherit the role's source, version and architecture
  /// unless they name a source of their own. Any other name is taken as a package name.
  [[nodiscard]] Strings packages(const Strings& roles_or_packages) const;

  /// "the node has ...", if any of these or of their alternatives is installed.
  [[nodiscard]] std::optional<std::string> why_not_absent(const Strings& roles_or_packages,
                                                          const PackageVersions& installed) const;

  /// The role that `name` looks like a misspelling of.
  [[nodiscard]] std::optional<std::string> role_like(const std::string& name) const;

  /// In a shell script, replaces ${ROLE.dkms} by the quoted result of `resolve` for the role's DKMS
  /// module, and ${ROLE.packages} by the role's packages. Any other variable with a dot is an
  /// InputError; variables without a dot are left to the shell.
  [[nodiscard]] std::string expand(
      const std::string& script,
      const std::function<std::string(const std::string&)>& resolve) const;

 private:
  [[nodiscard]] std::optional<Role> find(const std::string& name) const;

  std::string name_;
  std::map<std::string, Role> roles_;
};

}  // namespace gdrlab
