#include "backends/hardware/hooks/placeholder.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <set>

namespace gdrlab::hardware {
namespace {

/// The variables that the text sets, if it is a script for a shell.
std::set<std::string> variables_set_in(const std::string& text) {
  static const RE2 assignment(R"((?:^|[\s;(])(?:(\w+)=|(?:for|read(?: -r)?) (\w+)))");
  std::set<std::string> names;
  re2::StringPiece rest(text);
  for (std::string assigned, bound; RE2::FindAndConsume(&rest, assignment, &assigned, &bound);)
    names.insert(assigned + bound);
  return names;
}

/// The first mistyped placeholder in the text. A hook may pass ${TOKEN} or $HOME to a shell, so an
/// upper-case name counts as a mistake only if it looks like NODE or NODE_NAME.
std::optional<std::string> first_slip(const std::string& text, const Strings& valid) {
  static const std::string node = R"((?:(?i:node(?:s|[_.-]?name)?)|name|host(?:name)?))";
  static const RE2 lookalike(fmt::format(
      R"((\$\{{[a-z]\w*\}}|\$[{{(]* *{0}\b *[}})]*|\{{+ *{0} *\}}+|<{0}>|%{0}%))", node));
  static const RE2 name_in(R"((\w+))");
  const std::set<std::string> own = variables_set_in(text);
  re2::StringPiece rest(text);
  for (std::string found, name; RE2::FindAndConsume(&rest, lookalike, &found);) {
    RE2::PartialMatch(found, name_in, &name);
    if (found == fmt::format("${{{}}}", name) && includes(valid, name)) continue;
    if (!own.contains(name) && found != "$(hostname)") return trim(found);
  }
  return std::nullopt;
}

}  // namespace

std::string with_placeholders(const Yaml& value, const Strings& others) {
  std::string text = value.text();
  if (const auto slip = first_slip(text, concatenated({"node"}, others)))
    value.fail(fmt::format("'{}' stands for nothing. A node's name is ${{node}}.", *slip));
  return text;
}

fs::path path_with_placeholders(const Yaml& value, const fs::path& folder) {
  const std::string text = with_placeholders(value);
  return text.starts_with("${node}") ? folder / text : value.path(folder);
}

void refuse_placeholders(const Yaml& value) {
  if (const auto slip = first_slip(value.text(), {}))
    value.fail(fmt::format("'{}' stands for nothing here. Write the value out.", *slip));
}

std::string for_node(std::string text, const std::string& node) {
  static const RE2 variable(RE2::QuoteMeta("${node}"));
  RE2::GlobalReplace(&text, variable, node);
  return text;
}

fs::path site_path(const Yaml& value, const fs::path& folder) {
  refuse_placeholders(value);
  return value.path(folder);
}

}  // namespace gdrlab::hardware
