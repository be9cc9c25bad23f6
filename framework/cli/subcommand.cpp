#include "framework/cli/subcommand.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <CLI/CLI.hpp>

#include "framework/base/cache.h"
#include "framework/base/errors.h"
#include "framework/base/host.h"
#include "framework/base/privacy.h"

namespace gdrlab {
namespace {

/// Expands `~/`: a shell does not in --out=~/x, and results write the user's home folder that way.
CLI::Option* with_home_folders(CLI::Option* option) { return option->transform(with_home_folder); }

}  // namespace

std::map<std::string, Subcommand::Entry>& Subcommand::registry() {
  static std::map<std::string, Entry> entries;
  return entries;
}

CLI::Option* add_value(CLI::App& command, const std::string& name, std::string& value,
                       const std::string& type, const std::string& help) {
  return with_home_folders(command.add_option(name, value, help)->type_name(type));
}

CLI::Option* add_number(CLI::App& command, const std::string& name, int& value, int most,
                        const std::string& type, const std::string& help) {
  return command.add_option(name, value, help)
      ->type_name(type)
      ->check(CLI::Range(1, most).description(""));
}

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value,
                        const Strings& choices, const std::string& help) {
  return command.add_option(name, value, help)->check(CLI::IsMember(choices));
}

CLI::Option* add_list(CLI::App& command, const std::string& name, Strings& values,
                      const std::string& type, const std::string& help) {
  CLI::Option* option = command.add_option(name, values, help);
  return name.starts_with("-") ? with_home_folders(option->type_name(type)->allow_extra_args(false))
                               : option;
}

CLI::Option* add_flag(CLI::App& command, const std::string& name, bool& value,
                      const std::string& help) {
  return command.add_flag(name, value, help);
}

std::uintmax_t cache_limit(const std::string& value, const std::string& option) {
  const std::string origin = value.empty() ? "GDRLAB_CACHE_LIMIT" : option;
  const std::string text = value.empty() ? from_environment(origin) : value;
  if (text.empty()) return Cache::default_limit;
  // A small number without a unit is surely a mistake, and would empty the cache.
  if (RE2::FullMatch(text, R"(\s*0*[1-9]\d{0,5}(\.\d*)?\s*)"))
    throw InputError(fmt::format("{0}: give {1} a unit, as in {1}GiB", origin, trim(text)));
  std::string bytes = text;
  try {
    if (CLI::AsSizeValue(false)(bytes).empty()) return std::stoull(bytes);
  } catch (const CLI::ValidationError&) {  // Its message names no option.
  }
  throw InputError(fmt::format("{} takes a size such as 40GiB, not '{}'", origin, text));
}

std::shared_ptr<CLI::App> parse_recorded(Strings options,
                                         const std::function<void(CLI::App&)>& declare) {
  auto command = std::make_shared<CLI::App>();
  declare(*command);
  std::ranges::reverse(options);
  try {
    command->parse(options);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("the run's own options cannot be used again: {}", error.what()));
  }
  return command;
}

}  // namespace gdrlab
