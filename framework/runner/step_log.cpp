#include "framework/runner/step_log.h"

#include <fmt/core.h>

#include <fstream>

namespace gdrlab {
namespace {

std::string ending(std::string_view log, std::size_t most = 16 << 10) {
  return last_lines(log.substr(log.size() - std::min(log.size(), most)), 80);
}

std::string read_from(const fs::path& file, std::uintmax_t start) {
  std::ifstream stream(file);
  stream.seekg(static_cast<std::streamoff>(start));
  return {std::istreambuf_iterator(stream), {}};
}

bool may_change_packages(const Step& step) {
  return step.effect != PackageEffect::none || std::ranges::any_of(step.inner, may_change_packages);
}

/// A step can leave its node unable to answer. That is for the scenario to judge, not its record.
template <typename Ask>
std::optional<std::invoke_result_t<Ask>> if_answered(const Ask& ask) {
  try {
    return ask();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

/// Compares a node after a step with what it was before.
class Observer {
 public:
  Observer(const Step& step, const LoggedNode& node, const PackageManager& packages)
      : node_(node),
        packages_(packages),
        log_size_(fs::file_size(node.log)),
        build_time_(node.unlogged.build_time()),
        versions_(may_change_packages(step) ? versions() : std::nullopt) {}

  void fill(StepResult& record, bool answers) const {
    record.start = start_.time_since_epoch();
    record.duration = Clock::now() - start_;
    record.build_time = node_.unlogged.build_time() - build_time_;
    record.output = ending(read_from(node_.log, log_size_),
                           record.outcome == StepOutcome::broke ? 16 << 10 : 6 << 10);
    if (!answers) return;
    record.kernel = if_answered([&] {
                      return trim(node_.unlogged.run({{"uname", "-r"}}).out);
                    }).value_or("");
    if (const auto now = versions_ ? versions() : std::nullopt)
      record.packages = moves_between(*versions_, *now);
  }

 private:
  [[nodiscard]] std::optional<PackageVersions> versions() const {
    return if_answered([&] { return packages_.installed(node_.unlogged); });
  }

  const LoggedNode& node_;
  const PackageManager& packages_;
  std::uintmax_t log_size_;
  Seconds build_time_;
  std::optional<PackageVersions> versions_;
  Clock::time_point start_ = Clock::now();
};

std::string kernel_log_of(Node& node, bool answers) {
  try {
    return ending(answers ? node.logs().kernel : node.console());
  } catch (const std::exception& error) {
    return fmt::format("(it could not be read: {})", error.what());
  }
}

}  // namespace

fs::path commands_log(const fs::path& node_folder) { return node_folder / "commands.log"; }

void perform_and_record(const Step& step, StepContext context, const LoggedNode& node,
                        StepResult& record, Progress& progress) {
  context.remark = &record.message;
  record.installs = step.effect == PackageEffect::installs;
  const Progress::Task task(progress, record.phase + ": " + record.label());
  const Observer observer(step, node, context.packages);
  try {
    perform(step, context);
  } catch (const std::exception& problem) {
    record.outcome =
        dynamic_cast<const Unmet*>(&problem) != nullptr ? StepOutcome::skipped : StepOutcome::broke;
    record.message = problem.what();
    const bool is_failure = dynamic_cast<const StepFailure*>(&problem) != nullptr;
    const bool answers = is_failure && dynamic_cast<const NodeDown*>(&problem) == nullptr;
    observer.fill(record, answers);
    if (is_failure) record.kernel_log = kernel_log_of(context.node, answers);
    throw;
  }
  record.outcome = StepOutcome::held;
  observer.fill(record, true);
}

}  // namespace gdrlab
