#include "framework/report/matrix.h"

#include <fmt/core.h>

#include "framework/report/summary.h"

namespace gdrlab {
namespace {

std::string describe_cell(const ScenarioResult* result) {
  if (result == nullptr) return "not run";
  const std::string cause = cause_in_brief(*result);
  return name_of(result->verdict) + (cause.empty() ? "" : ": " + cause);
}

}  // namespace

const ScenarioResult* Matrix::at(const std::string& driver, const std::string& kernel) const {
  const auto cell = cells.find({driver, kernel});
  return cell == cells.end() ? nullptr : cell->second;
}

std::vector<Matrix> matrices_of(const RunResult& run) {
  std::vector<Matrix> all;
  for (const auto& result : run.scenarios) {
    const std::string id = result.variant.base_of(result.id);
    if (id == result.id) continue;
    if (all.empty() || all.back().id != id) all.push_back({id});
    Matrix& matrix = all.back();
    const auto& [driver, kernel] = result.variant;
    if (!includes(matrix.drivers, driver)) matrix.drivers.push_back(driver);
    if (!includes(matrix.kernels, kernel)) matrix.kernels.push_back(kernel);
    matrix.cells[{driver, kernel}] = &result;
  }
  return all;
}

std::string heading_of_row(const std::string& driver) {
  return driver.empty() ? "current" : driver;
}

std::string heading_of_column(const Matrix& matrix, const std::string& kernel) {
  std::string name = kernel.empty() ? "the image's kernel" : kernel;
  for (const auto& driver : matrix.drivers) {
    const ScenarioResult* result = matrix.at(driver, kernel);
    if (result != nullptr && !result->running.kernel.empty())
      return fmt::format("{} ({})", name, result->running.kernel);
  }
  return name;
}

std::string describe(const Matrix& matrix) {
  std::vector<Strings> columns{{matrix.id}};
  for (const auto& driver : matrix.drivers) columns[0].push_back("  " + heading_of_row(driver));
  for (const auto& kernel : matrix.kernels) {
    Strings& column = columns.emplace_back(Strings{heading_of_column(matrix, kernel)});
    for (const auto& driver : matrix.drivers)
      column.push_back(describe_cell(matrix.at(driver, kernel)));
  }

  Strings rows(columns[0].size());
  for (const auto& column : columns) {
    const std::size_t width = &column == &columns.back()
                                  ? 0
                                  : std::ranges::max(column, {}, &std::string::size).size() + 3;
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] += fmt::format("{:<{}}", column[row], width);
  }
  return join(rows, "\n");
}

}  // namespace gdrlab
