#pragma once

#include <CLI/App.hpp>
#include <map>
#include <memory>

#include "framework/base/exit_status.h"
#include "framework/base/text.h"

namespace gdrlab {

/// One of gdrlab's commands, with its options as members.
class Subcommand {
 public:
  struct Entry {
    std::string purpose;
    std::string example;
    std::unique_ptr<Subcommand> (*make)();
  };

  /// By name, as in "run" or "cache list".
  static std::map<std::string, Entry>& registry();

  virtual ~Subcommand() = default;
  virtual void add_options(CLI::App& /*command*/) {}

  /// Throws InputError or TestbedError if the command cannot start.
  virtual ExitStatus execute() = 0;
};

/// Define one at namespace scope to add a command.
template <typename Type>
struct SubcommandRegistration {
  SubcommandRegistration(const std::string& name, const std::string& purpose,
                         const std::string& example) {
    Subcommand::registry()[name] = {
        purpose, example, []() -> std::unique_ptr<Subcommand> { return std::make_unique<Type>(); }};
  }
};

// Every option is added through these, so that CLI11's templates are compiled once.

/// An option's value is never empty, so an empty string means that it was not given.
CLI::Option* add_value(CLI::App& command, const std::string& name, std::string& value,
                       const std::string& type, const std::string& help);

/// A number from 1 to `most`.
CLI::Option* add_number(CLI::App& command, const std::string& name, int& value, int most,
                        const std::string& type, const std::string& help);

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value,
                        const Strings& choices, const std::string& help);

/// A positional argument, or an option that takes one value each time that it is given.
CLI::Option* add_list(CLI::App& command, const std::string& name, Strings& values,
                      const std::string& type, const std::string& help);

CLI::Option* add_flag(CLI::App& command, const std::string& name, bool& value,
                      const std::string& help);

/// Reads options that a run has recorded, as if they had been typed. `declare` adds the options,
/// which live as long as the result. Throws InputError.
std::shared_ptr<CLI::App> parse_recorded(Strings options,
                                         const std::function<void(CLI::App&)>& declare);

/// The cache's limit in bytes: the value of `option`, else $GDRLAB_CACHE_LIMIT, else the default.
std::uintmax_t cache_limit(const std::string& value, const std::string& option);

inline constexpr auto cache_limit_help =
    "How much cache to keep; else $GDRLAB_CACHE_LIMIT, else 20GiB";

}  // namespace gdrlab
