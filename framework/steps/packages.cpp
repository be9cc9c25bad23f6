// The steps that install, upgrade and purge, and those that look at what is installed.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/node/operations.h"
#include "framework/scenario/verb.h"
#include "framework/steps/steps.h"

namespace gdrlab::steps {
namespace {

/// apt would take any other text for an option, a pattern or a removal.
void check_name(const std::string& text, const Yaml& list) {
  const auto [name, architecture, version] = QualifiedName::parse(text);
  if (!RE2::FullMatch(name, "[a-z0-9][a-z0-9.+-]*[a-z0-9+]"))
    list.fail(fmt::format("'{}' is no role or package name. Write several as [a, b].", text));
  if (!architecture.empty() && architecture.substr(1) != foreign_architecture) {
    list.fail(fmt::format("in '{}', the architecture can only be {}. The node's own needs no name.",
                          text, foreign_architecture));
  }
  if (!RE2::FullMatch(version, R"((=\d([\w.+~:*-]*[\w*~])?)?)"))
    list.fail(fmt::format("'{}' has no version after its '='. Write NAME=1.2-3.", text));
}

Strings package_names(const Yaml& list) {
  Strings names = list.names();
  if (names.empty()) list.fail("name at least one role or package");
  std::set<std::string> sources;
  for (const auto& text : names) {
    const auto [name, source] = PackageName::parse(text);
    if (name != text && !includes(Source::names(), source)) {
      list.fail(fmt::format("unknown source '{}'.{} Choose from: {}.", source,
                            suggestion(source, Source::names()), join(Source::names(), ", ")));
    }
    if (!source.empty() && source != "matching" && sources.insert(source).second &&
        sources.size() > 1) {
      list.fail("one step can name only one source. Split it in two.");
    }
    check_name(name, list);
  }
  return names;
}

/// For a step that acts on whichever version the node has.
Strings unversioned_names(const Yaml& list) {
  Strings names = package_names(list);
  if (contains(join(names, " "), "=")) list.fail("this takes names without versions");
  return names;
}

Step removal(const std::string& verb, const Strings& names) {
  return {.verb = verb,
          .arguments = names,
          .description = verb + " " + join(names, ", "),
          .needs = {Permission::destructive},
          .effect = PackageEffect::purges,
          .unwanted = names};
}

Step parse_removal(const Yaml& step, const std::string& verb) {
  return removal(verb, unversioned_names(step[verb]));
}

Step package_step(const std::string& verb, const Strings& names, bool with_recommends) {
  return {
      .verb = verb,
      .arguments = names,
      .description = verb + " " + join(names, ", ") + (with_recommends ? " with recommends" : ""),
      .needs = {Permission::destructive},
      .effect = verb == "install" ? PackageEffect::installs : PackageEffect::none,
      .packages = names,
      .with_recommends = with_recommends};
}

Step with_moves(const Yaml& step, const Step& parsed) {
  const auto moves = step.is_map() ? step.find("moves") : std::nullopt;
  return moves ? moving(parsed, unversioned_names(*moves)) : parsed;
}

Step parse_packages(const Yaml& step, const std::string& verb) {
  const auto recommends = step.find("recommends");
  return with_moves(
      step, package_step(verb, package_names(step[verb]), recommends && recommends->flag()));
}

Step parse_upgrade(const Yaml& step, const std::string& verb) {
  if (!step.is_map() || step[verb].text() == "true") return with_moves(step, upgrade());
  if (step[verb].text() == "matching")
    step[verb].fail("'matching' goes with a package. Write 'install: [fabricmanager]'.");
  Strings sources = Source::names();
  std::erase(sources, "matching");
  return with_moves(step, upgrade(step[verb].one_of(sources, "source")));
}

Step parse_boot_kernel(const Yaml& step, const std::string& verb) {
  return boot_kernel(package_names(step[verb]));
}

PackageRequest request_of(const Step& step, const RoleTable& roles) {
  return PackageRequest::of(roles.packages(step.packages), step.with_recommends);
}

/// On a real node, the installed version also satisfies the "previous" and "release" sources.
bool has_packages(const Step& step, StepContext& context) {
  const auto versions = context.packages.installed(context.node);
  return std::ranges::all_of(context.roles.packages(step.packages), [&](const auto& text) {
    const PackageName package = PackageName::parse(text);
    if (package.source == "matching") {
      return !context.capabilities.contains(Trait::nvswitch) ||
             std::ranges::any_of(
                 versions, [&](const auto& each) { return each.first.starts_with(package.name); });
    }
    const auto [name, architecture, version] = QualifiedName::parse(package.name);
    const auto installed = versions.find(name + architecture);
    return includes({"", "previous", "release"}, package.source) && installed != versions.end() &&
           (version.empty() || glob_matches(version.substr(1), installed->second));
  });
}

void check_absent(const Step& step, StepContext& context) {
  const auto installed = context.packages.installed(context.node);
  if (const auto reason = context.roles.why_not_absent(step.unwanted, installed))
    throw StepFailure(*reason);
}

void check_moves(const Step& step, StepContext& context) {
  const PackageState before = context.packages.state(context.node);
  perform(step.inner[0], context);
  const Strings family = before.built_with(context.roles.packages(step.moves));
  if (before.differs_in(family, context.packages.state(context.node))) return;
  throw Unmet(fmt::format("'{}' left {} at the same version, so it tested nothing",
                          step.description, join(step.moves, ", ")));
}

void change_kernel(const Step& step, StepContext& context) {
  const Command kernels{{"find", "/boot", "-maxdepth", "1", "-name", "vmlinuz-*"}};
  const std::size_t before = lines(check(context.node, kernels)).size();
  perform(step.inner[0], context);
  if (lines(check(context.node, kernels)).size() == before) return;
  context.packages.remove_kernel(context.node, running_on(context.node).kernel);
  context.node.reboot();
}

const Verb::Registration install_verb({
    .name = "install",
    .options = {"recommends", "moves"},
    .parse = parse_packages,
    .commands =
        [](const Step& step, const PackageManager& packages, const RoleTable& roles) {
          return std::vector{packages.install_command(request_of(step, roles))};
        },
    .perform =
        [](const Step& step, StepContext& context) {
          context.packages.install(context.node, request_of(step, context.roles));
        },
    .holds = has_packages,
});

const Verb::Registration upgrade_verb({
    .name = "upgrade",
    .options = {"moves"},
    .stands_alone = true,
    .parse = parse_upgrade,
});

const Verb::Registration fetch_verb({
    .name = "fetch",
    .options = {"recommends"},
    .parse = parse_packages,
    .perform =
        [](const Step& step, StepContext& context) {
          context.packages.fetch(context.node, request_of(step, context.roles));
        },
});

const Verb::Registration purge_verb({
    .name = "purge",
    .parse = parse_removal,
    .commands =
        [](const Step& step, const PackageManager& packages, const RoleTable& roles) {
          return std::vector{packages.purge_command(names_on_node(roles.packages(step.unwanted)))};
        },
});

const Verb::Registration remove_verb({
    .name = "remove",
    .parse = parse_removal,
    .commands =
        [](const Step& step, const PackageManager& packages, const RoleTable& roles) {
          return std::vector{packages.remove_command(names_on_node(roles.packages(step.unwanted)))};
        },
});

const Verb::Registration absent_verb({
    .name = "absent",
    .parse = [](const Yaml& step,
                const std::string& verb) { return absent(unversioned_names(step[verb])); },
    .perform = check_absent,
});

const Verb::Registration moves_verb({.name = "moves",
                                     .perform = check_moves,
                                     .holds = has_packages});

const Verb::Registration boot_kernel_verb({
    .name = "boot-kernel",
    .parse = parse_boot_kernel,
    .commands =
        [](const Step& step, const PackageManager& packages, const RoleTable& roles) {
          return std::vector{packages.install_command(request_of(step, roles)),
                             packages.purge_command({"THE_RUNNING_KERNEL"}), Command{{"reboot"}}};
        },
    .perform = change_kernel,
    .holds = has_packages,
});

}  // namespace

Step install(const Strings& roles_or_packages, bool with_recommends) {
  return package_step("install", roles_or_packages, with_recommends);
}

Step fetch(const Strings& roles_or_packages, bool with_recommends) {
  return package_step("fetch", roles_or_packages, with_recommends);
}

Step upgrade(const std::string& source) {
  Step step = wrapping(install({PackageName{PackageName::everything, source}.text()}), "upgrade");
  step.name = "upgrade";
  step.description = source.empty() ? "upgrade everything" : "upgrade everything from " + source;
  return step;
}

Step boot_kernel(const Strings& roles_or_packages) {
  Step step = wrapping(install(roles_or_packages), "boot-kernel");
  step.name = "boot-kernel";
  step.description = "boot " + join(roles_or_packages, ", ");
  step.needs.insert(Permission::reboot);
  return step;
}

Step purge(const Strings& roles_or_packages) { return removal("purge", roles_or_packages); }

Step absent(const Strings& roles_or_packages) {
  return {.verb = "absent",
          .arguments = roles_or_packages,
          .description = "the node has no " + join(roles_or_packages, ", "),
          .unwanted = roles_or_packages};
}

Step moving(const Step& step, const Strings& roles_or_packages) {
  Step checked = wrapping(step, "moves", roles_or_packages);
  checked.moves = roles_or_packages;
  return checked;
}

}  // namespace gdrlab::steps
