#include "framework/base/command.h"

#include <fmt/core.h>

#include <algorithm>

namespace gdrlab {

void CommandResult::collect(std::string& stream, std::string_view more, std::size_t limit) {
  stream += more;
  if (stream.size() > limit) {
    stream.erase(0, stream.size() - limit / 2);
    truncated = true;
  }
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains("%+,-./:=@_", std::string(1, char(letter)));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);

  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string shell_join(const Strings& argv) {
  Strings quoted(argv.size());
  std::ranges::transform(argv, quoted.begin(), shell_quote);
  return join(quoted, " ");
}

std::string describe_failure(const Command& command, const CommandResult& result) {
  constexpr std::size_t longest = 200;
  std::string line = shell_join(command.argv);
  if (line.size() > longest) line.replace(longest, std::string::npos, "...");
  return describe_failure("`" + line + "`", command, result);
}

std::string describe_failure(const std::string& subject, const Command& command,
                             const CommandResult& result) {
  const std::string how =
      result.timed_out ? fmt::format("did not finish within {}", format_duration(command.timeout))
                       : fmt::format("exited with status {}", result.status);
  const std::string said = last_lines(result.out, 8) + "\n" + last_lines(result.err, 12);
  return trim(fmt::format("{} {}\n{}", subject, how, indent(said, "  ")));
}

}  // namespace gdrlab
