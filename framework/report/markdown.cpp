#include "framework/report/markdown.h"

#include <fmt/core.h>

#include "framework/report/matrix.h"
#include "framework/report/summary.h"

namespace gdrlab {
namespace {

std::string inline_text(std::string_view text) {
  std::string escaped;
  for (const char letter : join(lines(printable(text)), " ")) {
    if (contains("\\`*_[]<>|&~!#$@:", std::string_view(&letter, 1))) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// Indented rather than fenced, so that no text inside can end the block.
std::string code_block(std::string_view text) { return indent(printable(text), "    ") + "\n"; }

}  // namespace

std::string markdown_summary(const RunResult& run, const Policy& policy) {
  std::string failing;
  std::string others;
  std::string reasons;
  for (const auto& result : run.scenarios) {
    const bool fails = fails_run(result, policy);
    (fails ? failing : others) += fmt::format(
        "| {0} | {1}{2}{1}{3} | {4} | {5} |\n", inline_text(result.id), fails ? "**" : "",
        name_of(result.verdict), result.baseline ? ", was " + baseline_in_brief(result) : "",
        inline_text(cause_in_brief(result)), format_duration(result.duration));
    if (!fails) continue;
    reasons += fmt::format("\n### {}\n\n{}", inline_text(result.id),
                           code_block(describe(result) + "\n" + command_for("run", run, result)));
  }
  for (const auto& id : run.unfinished)
    failing += fmt::format("| {} | **unfinished** | | |\n", inline_text(id));
  for (const auto& matrix : matrices_of(run)) others += "\n" + code_block(describe(matrix));
  if (!run.twin.empty()) others += "\n" + code_block(describe(run.twin));
  if (!run.left_out.empty())
    reasons += "\nLeft out by the budget: " + inline_text(join(run.left_out, ", ")) + "\n";
  const auto nothing = why_run_proves_nothing(run, policy);
  return fmt::format(
      "## gdrlab on {}: {}\n\n{}| Scenario | Verdict | Cause | Time |\n|---|---|---|---|\n{}{}{}",
      inline_text(trim(run.platform.release + " " + run.platform.backend)), tally(run),
      nothing ? "**" + *nothing + "**\n\n" : "", failing, others, reasons);
}

}  // namespace gdrlab
