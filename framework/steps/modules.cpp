// The steps that load kernel modules, now or at boot, and that look at them.

#include <re2/re2.h>

#include "framework/node/operations.h"
#include "framework/scenario/verb.h"
#include "framework/steps/steps.h"

namespace gdrlab::steps {
namespace {

std::string module_name(const Yaml& value) {
  if (!RE2::FullMatch(nonblank(value), R"([^\s,]+)"))
    value.fail("name one module. Several take a step each, and options take a 'run' step.");
  return value.text();
}

Strings module_names(const Yaml& list) {
  Strings names;
  for (const auto& item : list.name_items()) {
    if (!RE2::FullMatch(item.text(), R"(\w[\w.-]{0,63})"))
      item.fail("'" + item.text() + "' is no module's name");
    names.push_back(item.text());
  }
  return names;
}

Step module_step(const std::string& verb, const std::string& module) {
  return {verb, {module}, verb + " " + module, {Permission::destructive}};
}

Step parse_module(const Yaml& step, const std::string& verb) {
  return module_step(verb, module_name(step[verb]));
}

Step parse_load_at_boot(const Yaml& step, const std::string& verb) {
  const Strings modules = module_names(step[verb]);
  if (modules.empty()) step[verb].fail("name at least one module");
  return load_at_boot(modules);
}

Step parse_initramfs(const Yaml& step, const std::string& verb) {
  const std::string action = step[verb].one_of({"update"}, "action");
  const auto add = step.find("add");
  const Strings modules = add ? module_names(*add) : Strings{};
  const std::string added = modules.empty() ? "" : ", adding " + join(modules, ", ");
  return {verb, modules, action + " the initramfs" + added, {Permission::destructive}};
}

Step parse_gds(const Yaml& step, const std::string& verb) {
  const Strings drivers = module_names(step[verb]);
  return {verb, drivers,
          drivers.empty() ? "nvidia-fs opens" : "nvidia-fs registers with " + join(drivers, ", ")};
}

void check_gds(const Step& step, StepContext& context) {
  // nvidia-fs registers with the storage drivers only while its device is open.
  const std::string listed =
      check(context.node, {{"sh", "-c", "cat /proc/driver/nvidia-fs/modules 3</dev/nvidia-fs0"}});
  Strings missing = step.arguments;
  std::erase_if(missing, [&](const auto& name) { return includes(words(listed), name + ":"); });
  if (missing.empty()) return;
  const std::string problem = "nvidia-fs has not registered with " + join(missing, ", ");
  throw StepFailure(problem + ". It lists: " + join(lines(listed), ", "), problem);
}

Command append_lines(const std::string& file, const Strings& items) {
  return {concatenated({"sh", "-c", R"(printf '%s\n' "$@" >>"$0")", file}, items)};
}

const Verb::Registration load_verb({
    .name = "load",
    .parse = parse_module,
    .commands = [](const Step& step, const PackageManager&,
                   const RoleTable&) { return std::vector{modprobe(step.arguments[0])}; },
    .holds = [](const Step& step,
                StepContext& context) { return has_module(context.node, step.arguments[0]); },
});

const Verb::Registration unload_verb({
    .name = "unload",
    .parse = parse_module,
    .commands = [](const Step& step, const PackageManager&,
                   const RoleTable&) { return std::vector{rmmod(step.arguments[0])}; },
});

const Verb::Registration load_at_boot_verb({
    .name = "load-at-boot",
    .parse = parse_load_at_boot,
    .commands =
        [](const Step& step, const PackageManager&, const RoleTable&) {
          return std::vector{
              append_lines("/etc/modules-load.d/" + step.arguments[0] + ".conf", step.arguments)};
        },
});

const Verb::Registration initramfs_verb({
    .name = "initramfs",
    .options = {"add"},
    .parse = parse_initramfs,
    .commands =
        [](const Step& step, const PackageManager&, const RoleTable&) {
          const Command update{{"update-initramfs", "-u"}, 30min};
          if (step.arguments.empty()) return std::vector{update};
          return std::vector{append_lines("/etc/initramfs-tools/modules", step.arguments), update};
        },
});

const Verb::Registration gds_verb({.name = "gds", .parse = parse_gds, .perform = check_gds});

}  // namespace

Step load(const std::string& module) { return module_step("load", module); }
Step unload(const std::string& module) { return module_step("unload", module); }

Step load_at_boot(const Strings& modules) {
  return {"load-at-boot",
          modules,
          "load " + join(modules, ", ") + " at boot",
          {Permission::destructive}};
}

}  // namespace gdrlab::steps
