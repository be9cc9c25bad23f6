#include "framework/packages/role_table.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/base/command.h"
#include "framework/base/errors.h"
#include "framework/base/resources.h"
#include "framework/base/yaml.h"
#include "framework/packages/package_name.h"

namespace gdrlab {
namespace {

RoleTable::Role role_in(const Yaml& yaml) {
  yaml.allow_keys({"packages", "dkms", "alternatives"});
  RoleTable::Role role;
  for (const auto& item : yaml["packages"].name_items()) {
    const auto [name, source] = PackageName::parse(item.text());
    if (!RE2::FullMatch(name, R"([a-z0-9][\w.+~:=*-]*)"))
      item.fail(fmt::format("'{}' is no package name", name));
    if (name != item.text() && !includes(Source::names(), source)) {
      item.fail(fmt::format("unknown source '{}'.{}", source, suggestion(source, Source::names())));
    }
    role.packages.push_back(item.text());
  }
  if (role.packages.empty()) yaml["packages"].fail("name at least one package");
  if (const auto dkms = yaml.find("dkms")) {
    role.dkms_module = dkms->text();
    if (!RE2::FullMatch(role.dkms_module, R"(\w[\w.+-]*)"))
      dkms->fail("give the DKMS module's name alone, with no version");
  }
  if (const auto others = yaml.find("alternatives")) role.alternatives = others->names();
  return role;
}

}  // namespace

RoleTable::RoleTable(std::string name, std::map<std::string, Role> roles)
    : name_(std::move(name)), roles_(std::move(roles)) {}

RoleTable RoleTable::load(const std::filesystem::path& file) { return load(file, file.stem()); }

const Strings& RoleTable::names() {
  static const Strings all{"debian", "ubuntu"};
  return all;
}

RoleTable RoleTable::load(const std::filesystem::path& file, const std::string& name) {
  const Yaml table = Yaml::load(file);
  std::map<std::string, Role> roles;
  for (const auto& [key, role] : table.entries()) roles[key.text()] = role_in(role);

  // A misspelt role would be taken for a package that no source has.
  const auto usual_file = data_path("framework/packages/roles/" + name + ".yaml");
  if (includes(names(), name) && !std::filesystem::equivalent(file, usual_file)) {
    const RoleTable usual = load(usual_file);
    for (const auto& entry : table.entries()) {
      const auto meant = usual.role_like(entry.first.text());
      if (meant && !roles.contains(*meant))
        entry.first.fail(
            fmt::format("the table has no role '{}'. Is this meant to be it?", *meant));
    }
  }
  return {name, roles};
}

std::optional<RoleTable::Role> RoleTable::find(const std::string& name) const {
  if (const auto role = roles_.find(name); role != roles_.end()) return role->second;

  static const RE2 series_role(R"(((?:tesla|legacy)(?:-\w+)?)-driver)");
  const auto pattern = roles_.find("SERIES-driver");
  std::string series;
  if (pattern == roles_.end() || !RE2::FullMatch(name, series_role, &series)) return std::nullopt;
  Role role = pattern->second;
  for (auto& package : role.packages) RE2::Replace(&package, "SERIES", series);
  RE2::Replace(&role.dkms_module, "SERIES", series);
  return role;
}

RoleTable RoleTable::with_driver(const std::string& series) const {
  if (includes({"", "current"}, series)) return *this;
  std::optional<Role> role =
      includes({"bare", "headless"}, series) ? std::nullopt : find(series + "-driver");
  if (!role) {
    throw InputError(fmt::format(
        "{} has no driver series '{}'. Write it as in current, open or tesla-470.", name_, series));
  }
  RoleTable table = *this;
  role->alternatives = table.roles_["driver"].alternatives;
  table.roles_["driver"] = *role;
  std::erase_if(role->packages, [](const auto& each) { return each.ends_with("/matching"); });
  table.roles_["bare-driver"] = *role;
  return table;
}

std::optional<std::string> RoleTable::why_not_absent(const Strings& roles_or_packages,
                                                     const PackageVersions& installed) const {
  Strings patterns = names_on_node(packages(roles_or_packages));
  for (const auto& text : roles_or_packages) {
    if (const auto role = roles_.find(PackageName::parse(text).name); role != roles_.end())
      patterns = concatenated(patterns, role->second.alternatives);
  }
  Strings found;
  for (const auto& [name, version] : installed) {
    if (any_glob_matches(patterns, name)) found.push_back(fmt::format("{} {}", name, version));
  }
  if (found.empty()) return std::nullopt;
  return "the node has " + join(found, ", ");
}

std::optional<std::string> RoleTable::role_like(const std::string& name) const {
  if (roles_.contains(name)) return std::nullopt;
  for (const auto& [role, unused] : roles_) {
    if (role.size() > 3 && is_one_slip_from(name, role)) return role;
  }
  return std::nullopt;
}

Strings RoleTable::packages(const Strings& roles_or_packages) const {
  Strings all;
  for (const auto& text : roles_or_packages) {
    const auto [name, source] = PackageName::parse(text);
    const QualifiedName qualified = QualifiedName::parse(name);
    const Role role = find(qualified.name).value_or(Role{{qualified.name}});
    for (const auto& each : role.packages) {
      PackageName package = PackageName::parse(each);
      if (package.source.empty())
        package = {package.name + qualified.architecture + qualified.version, source};
      all.push_back(package.text());
    }
  }
  return all;
}

std::string RoleTable::expand(const std::string& script,
                              const std::function<std::string(const std::string&)>& resolve) const {
  static const RE2 next_variable(R"((?s)(.*?)\$\{([\w-]+)\.([\w-]+)\})", RE2::Latin1);
  std::string expanded;
  re2::StringPiece rest(script);
  for (std::string before, name, field;
       RE2::Consume(&rest, next_variable, &before, &name, &field);) {
    const auto role = find(name);
    if (role && field == "packages") {
      expanded += before + shell_join(names_on_node(role->packages));
      continue;
    }
    if (!role || field != "dkms" || role->dkms_module.empty()) {
      Strings known;
      for (const auto& [other, each] : roles_) {
        if (!each.dkms_module.empty()) known.push_back(fmt::format("${{{}.dkms}}", other));
      }
      throw InputError(
          fmt::format("unknown variable ${{{}.{}}}. On {} there are: {}, and ${{ROLE.packages}}.",
                      name, field, name_, join(known, ", ")));
    }
    expanded += before + shell_quote(resolve(role->dkms_module));
  }
  return expanded + std::string(rest);
}

}  // namespace gdrlab
