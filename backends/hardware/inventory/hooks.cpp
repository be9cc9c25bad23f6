#include "backends/hardware/inventory/hooks.h"

#include <re2/re2.h>

#include "framework/support/process.h"
#include "framework/support/resources.h"

namespace gdrlab::hardware {
namespace {

void add_bmc(Hooks& hooks, const std::string& node, const Yaml& bmc, const fs::path& folder) {
  bmc.allow_keys({"preset", "address", "user", "password", "system"});
  const std::string preset = bmc["preset"].one_of({"ipmitool", "redfish"}, "preset");
  const std::string script = data_path("fixtures/hooks/" + preset);
  hooks.power = {script, "power"};
  if (preset == "ipmitool") hooks.console = {script, "console"};

  const auto system = bmc.find("system");
  hooks.settings = {"BMC_ADDRESS=" + for_node(bmc["address"].text(), node),
                    "BMC_USER=" + bmc["user"].text(),
                    "BMC_SYSTEM=" + (system ? system->text() : "")};
  hooks.secrets.add("BMC_PASSWORD", bmc["password"], folder);
}

Strings command_in(const Yaml& hook, const std::string& node, const fs::path& folder) {
  Strings argv = hook.texts();
  if (argv.empty() || argv[0].empty() || (hook.is_text() && contains(argv[0], " ")))
    hook.fail("a hook is a list of a program and its arguments, which no shell reads");
  for (auto& word : argv) word = for_node(word, node);
  if (contains(argv[0], "/")) argv[0] = folder / argv[0];
  return argv;
}

}  // namespace

std::string for_node(std::string text, const std::string& node) {
  static const RE2 variable(RE2::QuoteMeta("${node}"));
  RE2::GlobalReplace(&text, variable, node);
  return text;
}

Hooks Hooks::parse(const std::string& node, const std::optional<Yaml>& hooks,
                   const std::optional<Yaml>& bmc, const std::optional<Yaml>& secrets,
                   const fs::path& folder) {
  Hooks all;
  if (bmc) add_bmc(all, node, *bmc, folder);
  if (secrets) {
    for (const auto& [name, source] : secrets->entries())
      all.secrets.add(name.text(), source, folder);
  }
  if (!hooks) return all;

  hooks->allow_keys({"power", "console", "restore", "images"});
  for (const auto& [key, command] :
       {std::pair{"power", &all.power}, {"console", &all.console}, {"restore", &all.restore}}) {
    if (const auto hook = hooks->find(key)) *command = command_in(*hook, node, folder);
  }
  if (const auto images = hooks->find("images")) {
    all.images = images->is_map() ? ImageHooks::parse(*images)
                                  : ImageHooks::preset(images->one_of({"cmsh"}, "preset"));
  }
  return all;
}

Command Hooks::prepared(Command command) const {
  command.environment = concatenated(settings, secrets.environment());
  return command;
}

CommandResult Hooks::run(const Command& command) const {
  CommandResult result = run_on_host(prepared(command));
  result.out = secrets.hidden_in(result.out);
  result.err = secrets.hidden_in(result.err);
  return result;
}

}  // namespace gdrlab::hardware
