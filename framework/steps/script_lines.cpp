#include "framework/steps/script_lines.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <sstream>

#include "framework/base/process.h"

namespace gdrlab {
namespace {

constexpr std::size_t most_lines = 500;
constexpr auto place_file = "/run/gdrlab-line";

bool parses(const std::string& script) {
  return run_on_host({.argv = {"sh", "-n"}, .input = script}).ok();
}

/// Whether a new command of the script's top level can begin after these lines. An unfinished
/// here-document parses too, but it swallows the stray parenthesis.
bool is_whole(const std::string& lines) {
  return !lines.ends_with("\\\n") && parses(lines) && !parses(lines + ")\n");
}

}  // namespace

TrackedScript::TrackedScript(const std::string& script) : text_(script) {
  std::istringstream stream(script);
  for (std::string line; std::getline(stream, line);) lines_.push_back(line);
  if (lines_.size() < 2 || lines_.size() > most_lines) return;

  std::string tracked;
  std::string so_far;
  std::size_t commands = 0;
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (!RE2::FullMatch(lines_[i], R"(\s*(#.*)?)") && is_whole(so_far)) {
      tracked += fmt::format("_at {} &&:; ", i + 1);  // The && keeps $? from ending the script.
      ++commands;
    }
    tracked += lines_[i] + "\n";
    so_far += lines_[i] + "\n";
  }
  if (commands < 2) return;
  is_tracked_ = true;
  text_ = fmt::format("_at() {{ set -- $? $1; echo $2 2>&- >|{} ||:; return $1; }}; {}", place_file,
                      tracked);
}

std::optional<std::string> TrackedScript::last_place(Node& node) const {
  if (!is_tracked_) return std::nullopt;
  const std::string said = node.run({{"cat", place_file}}).out;
  std::size_t number = 0;
  if (!RE2::FullMatch(said, R"((\d+)\n)", &number) || number - 1 >= lines_.size())
    return std::nullopt;
  return fmt::format("line {}, `{}`", number, trim(lines_[number - 1]));
}

}  // namespace gdrlab
