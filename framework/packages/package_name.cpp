#include "framework/packages/package_name.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"

namespace gdrlab {
namespace {

const std::vector<Source>& all_sources() {
  using enum Source::Rule;
  static const std::vector<Source> all{{"", enabled, true},
                                       {"archive", preferred, true},
                                       {"release", preferred, true},
                                       {"security", enabled, true},
                                       {"proposed-updates", enabled, true},
                                       {"previous", previous, true},
                                       {"backports", preferred, false},
                                       {"next-release", preferred, false},
                                       {"matching", matching, true},
                                       {"vendor", preferred, false},
                                       {"vendor-next", preferred, false}};
  return all;
}

}  // namespace

const Source& Source::named(const std::string& name) {
  const auto found = std::ranges::find(all_sources(), name, &Source::name);
  if (found != all_sources().end()) return *found;
  throw InputError(fmt::format("unknown source '{}'.{} Choose from: {}.", name,
                               suggestion(name, names()), join(names(), ", ")));
}

Strings Source::names() {
  Strings all;
  for (const auto& source : all_sources()) {
    if (!source.name.empty()) all.push_back(source.name);
  }
  return all;
}

PackageName PackageName::parse(const std::string& text) {
  const auto slash = text.find('/');
  if (slash == std::string::npos) return {text};
  return {text.substr(0, slash), text.substr(slash + 1)};
}

std::string PackageName::text() const { return source.empty() ? name : name + "/" + source; }

QualifiedName QualifiedName::parse(const std::string& text) {
  const auto equals = std::min(text.find('='), text.size());
  const auto colon = std::min(text.find(':'), equals);  // A version may have a colon too.
  return {text.substr(0, colon), text.substr(colon, equals - colon), text.substr(equals)};
}

std::string name_with_architecture(const std::string& name, const std::string& architecture) {
  return architecture == foreign_architecture ? name + ":" + architecture : name;
}

Strings names_on_node(const Strings& packages) {
  Strings names;
  for (const auto& package : packages) {
    const auto [name, source] = PackageName::parse(package);
    // The name of a package that matches the driver may end in the driver's branch.
    names.push_back(source == "matching" ? name + "*" : name.substr(0, name.find('=')));
  }
  return names;
}

std::vector<PackageMove> moves_between(PackageVersions before, PackageVersions after) {
  for (const auto& each : before) after.emplace(each.first, "");
  std::vector<PackageMove> moves;
  for (const auto& [name, version] : after) {
    if (before[name] != version) moves.push_back({name, before[name], version});
  }
  return moves;
}

}  // namespace gdrlab
