#include "framework/report/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "framework/diagnosis/finding_text.h"

namespace gdrlab {
namespace {

constexpr std::size_t page_width = 100;

std::string wrapped(const Strings& items, const std::string& margin) {
  std::string text;
  std::string line = margin;
  for (const auto& item : items) {
    if (line != margin && line.size() + item.size() + 2 > page_width) {
      text += line + ",\n";
      line = margin;
    }
    line += (line == margin ? "" : ", ") + item;
  }
  return text + line + "\n";
}

std::string verdict(const Diagnosis& diagnosis) {
  const std::string counts = fmt::format("{} causes were ruled out", diagnosis.ruled_out.size());
  if (!diagnosis.unknown.empty()) {
    return fmt::format("{}, and {} could not be checked:\n{}", counts, diagnosis.unknown.size(),
                       describe_unknown(diagnosis));
  }
  return counts + ".\n";
}

std::string cell(const Path& path) {
  constexpr std::array words{"yes", "?", "poor", "no"};
  return fmt::format("{} {}", path.distance ? name_of(*path.distance) : "soft",
                     words.at(static_cast<std::size_t>(path.outlook)));
}

/// Formats as many columns as fit the page, starting at column `next`, and advances `next`.
std::string table_part(const std::vector<Gpu>& gpus, std::size_t& next) {
  Strings rows{""};
  for (const auto& gpu : gpus)
    rows.push_back(fmt::format("GPU{:<2} {}", rows.size() - 1, gpu.address));
  std::size_t width = std::ranges::max(rows, {}, &std::string::size).size() + 2;
  do {
    Strings column{gpus[0].paths[next].nic};
    for (const auto& gpu : gpus) column.push_back(cell(gpu.paths[next]));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = fmt::format("{:<{}}{}", rows[i], width, column[i]);
    }
    width += std::ranges::max(column, {}, &std::string::size).size() + 2;
  } while (++next < gpus[0].paths.size() &&
           width + gpus[0].paths[next].nic.size() + 2 < page_width);
  return join(rows, "\n") + "\n";
}

std::string table(const std::vector<Gpu>& gpus) {
  if (gpus.empty()) return "It is unknown where GPUDirect RDMA works: sysfs shows no topology.\n";
  if (gpus[0].paths.empty())
    return "GPUDirect RDMA works nowhere here: there is no RDMA adapter.\n";
  std::string text =
      "Where GPUDirect RDMA works, by this node's state; no bytes were moved. Each cell has the\n"
      "distance, then yes, poor (slow, unreliable, or not used by default), no or ? (unknown).\n";
  for (std::size_t next = 0; next < gpus[0].paths.size();) text += "\n" + table_part(gpus, next);
  return text;
}

}  // namespace

std::string describe_unknown(const Diagnosis& diagnosis) {
  std::map<std::string, Strings> by_reason;
  for (const auto& [cause, reason] : diagnosis.unknown) by_reason[reason].push_back(cause);
  std::string text;
  for (const auto& [reason, causes] : by_reason) {
    text += fmt::format("unknown, because {}:\n{}", reason, wrapped(causes, "  "));
  }
  return text;
}

std::string describe(const Diagnosis& diagnosis) {
  if (!diagnosis.examined) return printable(diagnosis.overview + "\n");
  const std::string findings =
      diagnosis.findings.empty() ? "No fault was found.\n" : describe(diagnosis.findings);
  return printable(
      join({diagnosis.overview + "\n", findings, verdict(diagnosis), table(diagnosis.gpus)}, "\n"));
}

}  // namespace gdrlab
