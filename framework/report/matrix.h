#pragma once

#include "framework/results/result.h"

namespace gdrlab {

/// One scenario's results under --driver and --kernel. The run must outlive it.
struct Matrix {
  /// Null if that combination has no result.
  [[nodiscard]] const ScenarioResult* at(const std::string& driver,
                                         const std::string& kernel) const;

  std::string id;
  Strings drivers;  ///< The rows.
  Strings kernels;  ///< The columns.
  std::map<std::pair<std::string, std::string>, const ScenarioResult*> cells;
};

std::vector<Matrix> matrices_of(const RunResult& run);

/// A row's or a column's heading. A column names the kernel that its scenarios were running.
std::string heading_of_row(const std::string& driver);
std::string heading_of_column(const Matrix& matrix, const std::string& kernel);

/// The table for a terminal.
std::string describe(const Matrix& matrix);

}  // namespace gdrlab
