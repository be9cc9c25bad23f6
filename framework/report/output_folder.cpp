#include "framework/report/output_folder.h"

#include <fmt/core.h>

#include "framework/report/html/results_page.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/markdown.h"
#include "framework/support/errors.h"

namespace gdrlab {

OutputFolder::OutputFolder(const fs::path& root) : root_(fs::absolute(root).lexically_normal()) {
  try {
    const TempDir trial(root_);
    TempDir::sweep(root_);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("cannot write results to {}: {}. Choose another folder with --out.",
                    root.string(), error.code().message()));
  }
}

fs::path OutputFolder::logs_for(const std::string& id) const {
  fs::path folder = root_ / id;
  for (const auto* node : {"node", "peer", "instead/node", "instead/peer"}) {
    for (const auto& file : list_folder(folder / node)) {
      if (file.extension() == ".log") fs::remove(file);
    }
  }
  return folder;
}

fs::path OutputFolder::logs_for(const std::string& id, const Strings& nodes) const {
  for (const auto& node : nodes) std::ignore = logs_for(fs::path(id) / node);
  return logs_for(id);
}

void OutputFolder::copy_logs(const fs::path& other, const std::string& id) const {
  const fs::path relative = fs::path(id).lexically_normal();
  if (relative.is_absolute() || relative.empty() || relative.begin()->native().starts_with(".") ||
      !fs::is_directory(other / relative)) {
    return;
  }
  fs::create_directories(logs_for(id));
  using enum fs::copy_options;
  fs::copy(other / relative, root_ / relative, recursive | overwrite_existing | skip_symlinks);
}

void OutputFolder::save(const RunResult& run, const Policy& policy) const {
  replace_file(root_ / "results.json", results_json(run));
  replace_file(root_ / "junit.xml", junit_xml(run, policy));
  replace_file(root_ / "report.html", results_page({run}));
  replace_file(root_ / "summary.md", markdown_summary(run, policy));
}

}  // namespace gdrlab
