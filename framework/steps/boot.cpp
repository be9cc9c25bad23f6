// The steps that restart a node, or change how it boots.

#include <re2/re2.h>

#include "framework/scenario/verb.h"
#include "framework/steps/steps.h"

namespace gdrlab::steps {
namespace {

Step parse_restart(const Yaml& step, const std::string& verb) {
  if (step.is_map() && !step[verb].flag()) step.fail("to leave a step out, remove it");
  return verb == "reboot" ? reboot() : cut_power();
}

Step parse_kernel_parameters(const Yaml& step, const std::string& verb) {
  const Strings parameters = words(join(step[verb].texts(), " "));
  // The parameters are parsed by a shell and then by GRUB, so allow nothing that needs quoting.
  for (const auto& parameter : parameters) {
    if (!RE2::FullMatch(parameter, R"([\w.,:=+/@-]+)"))
      step[verb].fail("'" + parameter + "' would need quoting. Set it in a 'run' step.");
  }
  return kernel_parameters(parameters);
}

std::vector<Command> set_kernel_parameters(const Step& step, const PackageManager& /*packages*/,
                                           const RoleTable& /*roles*/) {
  const std::string setting =
      "GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX " + step.arguments[0] + "\"";
  return {{{"mkdir", "-p", "/etc/default/grub.d"}},
          {{"sh", "-c", R"(echo "$0" >/etc/default/grub.d/zz-gdrlab-step.cfg)", setting}},
          {{"update-grub"}, 10min}};
}

const Verb::Registration reboot_verb({
    .name = "reboot",
    .stands_alone = true,
    .parse = parse_restart,
    .commands = [](const Step&, const PackageManager&,
                   const RoleTable&) { return std::vector{Command{{"reboot"}}}; },
    .perform = [](const Step&, StepContext& context) { context.node.reboot(); },
});

const Verb::Registration cut_power_verb({
    .name = "cut-power",
    .stands_alone = true,
    .parse = parse_restart,
    .perform = [](const Step&, StepContext& context) { context.node.cut_power(); },
});

const Verb::Registration kernel_parameters_verb({
    .name = "kernel-parameters",
    .parse = parse_kernel_parameters,
    .commands = set_kernel_parameters,
});

}  // namespace

Step reboot() { return {"reboot", {}, "reboot", {Permission::reboot}}; }
Step cut_power() { return {"cut-power", {}, "cut power", {Permission::power}}; }

Step kernel_parameters(const Strings& parameters) {
  const std::string text = join(parameters, " ");
  return {"kernel-parameters",
          {text},
          text.empty() ? "clear the added kernel parameters" : "add the kernel parameters " + text,
          {Permission::destructive}};
}

}  // namespace gdrlab::steps
