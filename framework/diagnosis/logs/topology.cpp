#include "framework/diagnosis/logs/topology.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace gdrlab::explain {
namespace {

using Cells = std::vector<std::string_view>;

struct Row {
  std::string_view text;
  Cells gpus;
  Cells nics;  ///< Their headings vary, so every cell after the GPUs' is taken for a NIC's.
  bool is_numa_node = false;  ///< The GPU has a NUMA node of its own, as on Grace.
};

std::string label_of(std::size_t gpu) { return "gpu" + std::to_string(gpu); }

/// Removes the leading matrix cells from `text`, and returns them.
Cells take_cells(std::string_view& text) {
  static constexpr auto links =
      std::to_array<std::string_view>({"x", "nv", "pix", "pxb", "phb", "node", "sys", "soc"});
  Cells cells;
  for (;;) {
    const auto* link =
        std::ranges::find_if(links, [&](auto each) { return text.starts_with(each); });
    if (link == links.end()) return cells;
    cells.push_back(
        text.substr(0, *link == "nv" ? text.find_first_not_of("0123456789", 2) : link->size()));
    text.remove_prefix(cells.back().size());
  }
}

std::vector<Row> rows_of(std::string_view matrix) {
  std::size_t gpus = 0;
  for (; matrix.starts_with(label_of(gpus)); ++gpus) matrix.remove_prefix(label_of(gpus).size());
  const bool has_numa_ids = matrix.find("gpunumaid") < matrix.find(label_of(0));

  std::vector<Row> rows;
  for (std::size_t gpu = 0; gpu < gpus; ++gpu) {
    const auto start = matrix.find(label_of(gpu));
    if (start == std::string_view::npos) break;
    const std::string_view text = matrix.substr(start);
    matrix = text.substr(label_of(gpu).size());
    const Cells cells = take_cells(matrix);
    if (cells.size() < gpus || cells[gpu] != "x") break;

    const auto first_nic = cells.begin() + static_cast<std::ptrdiff_t>(gpus);
    const auto after_numbers = std::min(matrix.size(), matrix.find_first_not_of("0123456789,"));
    rows.push_back({text.substr(0, text.size() - matrix.size()),
                    {cells.begin(), first_nic},
                    {first_nic, cells.end()},
                    has_numa_ids && !matrix.substr(after_numbers).starts_with("n/a")});
  }
  return rows;
}

bool reaches_nic(const Row& row, const Cells& links) {
  return std::ranges::find_first_of(row.nics, links) != row.nics.end();
}

bool is_nvlink(std::string_view cell) { return cell.starts_with("nv"); }

std::size_t linked_gpus(const Row& row) {
  return static_cast<std::size_t>(std::ranges::count_if(row.gpus, is_nvlink));
}

/// The most NVLinks to any one GPU. The last cell is left out, as a CPU's number may follow it.
int widest_link(const Row& row) {
  int widest = 0;
  for (const auto cell : std::span(row.gpus).first(row.gpus.size() - 1)) {
    if (is_nvlink(cell) && cell.size() > 2)
      widest = std::max(widest, std::stoi(std::string(cell.substr(2, 2))));
  }
  return widest;
}

}  // namespace

std::vector<std::string_view> gpus_far_from_nics(std::string_view matrix) {
  const auto shares_a_switch = [](const Row& row) { return reaches_nic(row, {"pix", "pxb"}); };
  const std::vector<Row> rows = rows_of(matrix);
  const bool has_switches = std::ranges::any_of(rows, shares_a_switch);
  std::vector<std::string_view> far;
  for (const auto& row : rows) {
    if (row.nics.empty() || row.is_numa_node || shares_a_switch(row)) continue;
    if (has_switches || !reaches_nic(row, {"phb", "node"})) far.push_back(row.text);
  }
  return far;
}

std::vector<std::string_view> gpus_lacking_nvlinks(std::string_view matrix) {
  const std::vector<Row> rows = rows_of(matrix);
  if (rows.empty()) return {};
  const std::size_t most_linked = linked_gpus(*std::ranges::max_element(rows, {}, linked_gpus));
  const int widest = widest_link(*std::ranges::max_element(rows, {}, widest_link));
  const std::size_t gpus = rows[0].gpus.size();
  if (gpus < 4 || 2 * (most_linked + 1) <= gpus) return {};  // Bridged pairs or quads.
  // A mesh of one or two links a pair is uneven by design.
  const bool is_even = most_linked + 1 == gpus && widest > 2;

  std::vector<std::string_view> lacking;
  for (const auto& row : rows) {
    if (linked_gpus(row) == 0 || (is_even && widest_link(row) < widest))
      lacking.push_back(row.text);
  }
  return lacking;
}

}  // namespace gdrlab::explain
