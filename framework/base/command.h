#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "framework/base/clock.h"
#include "framework/base/text.h"

namespace gdrlab {

/// A program to run, on the host or on a node. No shell reads the arguments.
struct Command {
  Strings argv;
  std::chrono::seconds timeout = 2min;  ///< After this, its process group is killed.
  Strings environment;                  ///< NAME=value, on top of the usual environment.
  std::string input;
  std::size_t output_limit = 8 << 20;               ///< A longer stream keeps only its end.
  std::function<void(std::string_view)> on_output;  ///< Gets standard output as it arrives.
};

struct CommandResult {
  int status = 0;  ///< As a shell gives it: 128 plus the signal, if one ended the command.
  std::string out;
  std::string err;
  bool timed_out = false;
  bool truncated = false;

  [[nodiscard]] bool ok() const { return status == 0 && !timed_out; }

  /// Adds to `out` or `err`, within the limit.
  void collect(std::string& stream, std::string_view more, std::size_t limit);
};

/// Quotes a word for a POSIX shell.
std::string shell_quote(std::string_view word);
std::string shell_join(const Strings& argv);

/// "`make all` exited with status 2", and the end of what it printed.
std::string describe_failure(const Command& command, const CommandResult& result);
/// The same with other words in place of the command.
std::string describe_failure(const std::string& subject, const Command& command,
                             const CommandResult& result);

}  // namespace gdrlab
