#include "framework/explore/symptom.h"

#include <re2/re2.h>

#include <algorithm>

#include "framework/base/text.h"

namespace gdrlab::explore {
namespace {

constexpr std::size_t shortest_symptom = 12;
constexpr std::size_t longest_symptom = 200;

std::string telling_line(const Strings& all) {
  static const RE2 complaint(
      R"((?i)\b(error|fatal|fail(ed|s|ure)?|cannot|could not|not found|no such|invalid|unable)\b([^-.]|[-.] |$))",
      RE2::Latin1);
  // dpkg and apt only report that a maintainer script has failed, after the script has said why.
  static const RE2 aftermath(R"(^(dpkg: error processing|E: Sub-process|Errors were encountered))",
                             RE2::Latin1);
  // DKMS prints this before it says which stage has failed.
  constexpr std::string_view heading = "Failed command:";
  for (auto line = all.begin(); line != all.end(); ++line) {
    if (*line == heading || !RE2::PartialMatch(*line, complaint)) continue;
    const bool says_more =
        line->ends_with(':') && line + 1 != all.end() && RE2::PartialMatch(*line, aftermath);
    return says_more ? line[1] : *line;
  }
  return all.empty() ? "" : all.back();
}

}  // namespace

std::string symptom_in(const std::string& output) {
  Strings all = lines(output);
  std::erase_if(all,
                [](const auto& line) { return trim(line).empty() || printable(line) != line; });
  const std::string line = trim(telling_line(all));

  // Numbers and temporary paths may vary, so take the longest run of words that has neither.
  static const RE2 varying(R"(\S*(\d|/tmp/)\S*)");
  std::string marked = line;
  RE2::GlobalReplace(&marked, varying, "\n");
  std::string longest;
  for (const auto& piece : lines(marked)) {
    if (trim(piece).size() > longest.size()) longest = trim(piece);
  }
  if (longest.size() < shortest_symptom) longest = line;
  return longest.size() <= longest_symptom ? longest
                                           : longest.substr(0, longest.rfind(' ', longest_symptom));
}

}  // namespace gdrlab::explore
