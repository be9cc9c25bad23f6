#include "framework/scenario/distribution.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/node/package_name.h"
#include "framework/support/command.h"
#include "framework/support/errors.h"
#include "framework/support/yaml.h"

namespace gdrlab {

Distribution::Distribution(std::string name, std::map<std::string, Role> roles)
    : name_(std::move(name)), roles_(std::move(roles)) {}

Distribution Distribution::load(const std::filesystem::path& file) {
  return load(file, file.stem());
}

Distribution Distribution::load(const std::filesystem::path& file, const std::string& name) {
  std::map<std::string, Role> roles;
  for (const auto& [key, role] : Yaml::load(file).entries()) {
    role.allow_keys({"packages", "dkms"});
    const auto dkms = role.find("dkms");
    roles[key.text()] = {role["packages"].texts(), dkms ? dkms->text() : ""};
  }
  return {name, roles};
}

Strings Distribution::packages(const Strings& roles_or_packages) const {
  Strings all;
  for (const auto& text : roles_or_packages) {
    const auto [name, source] = PackageName::parse(text);
    const auto role = roles_.find(name);
    for (const auto& each : role == roles_.end() ? Strings{name} : role->second.packages) {
      PackageName package = PackageName::parse(each);
      if (package.source.empty()) package.source = source;
      all.push_back(package.text());
    }
  }
  return all;
}

std::string Distribution::expand(
    const std::string& script,
    const std::function<std::string(const std::string&)>& resolve) const {
  static const RE2 next_variable(R"((?s)(.*?)\$\{([\w-]+)\.([\w-]+)\})", RE2::Latin1);
  std::string expanded;
  re2::StringPiece rest(script);
  for (std::string before, name, field;
       RE2::Consume(&rest, next_variable, &before, &name, &field);) {
    const auto role = roles_.find(name);
    if (role != roles_.end() && field == "packages") {
      expanded += before + shell_join(names_on_node(role->second.packages));
      continue;
    }
    if (role == roles_.end() || field != "dkms" || role->second.dkms_module.empty()) {
      Strings known;
      for (const auto& [other, each] : roles_) {
        if (!each.dkms_module.empty()) known.push_back(fmt::format("${{{}.dkms}}", other));
      }
      throw InputError(
          fmt::format("unknown variable ${{{}.{}}}. On {} there are: {}, and ${{ROLE.packages}}.",
                      name, field, name_, join(known, ", ")));
    }
    expanded += before + shell_quote(resolve(role->second.dkms_module));
  }
  return expanded + std::string(rest);
}

}  // namespace gdrlab
