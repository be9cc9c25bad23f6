#include "framework/runner/variants.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/steps/steps.h"

namespace gdrlab {
namespace {

constexpr std::size_t most_values = 16;

/// The distinct values, which commas may separate. Without any, one empty value.
Strings axis_of(const Strings& values, const std::string& option) {
  Strings axis;
  for (const auto& value : split(join(values, ","), ", ")) {
    if (!includes(axis, value)) axis.push_back(value);
    if (axis.size() > most_values)
      throw InputError(fmt::format("{} takes at most {} values", option, most_values));
  }
  return axis.empty() ? Strings{""} : axis;
}

Step boot_step(const std::string& kernel) {
  const Strings sources{"archive",          "backports", "next-release", "previous",
                        "proposed-updates", "release",   "security"};
  if (includes(sources, kernel)) return steps::boot_kernel({"kernel/" + kernel});
  if (!RE2::FullMatch(kernel, R"(\d+\.\d[a-z0-9.+-]*[a-z0-9])")) {
    throw InputError(
        fmt::format("--kernel takes a release such as 6.1.0-50, or one of: {}. '{}' is neither.{}",
                    join(sources, ", "), kernel, suggestion(kernel, sources)));
  }
  const bool has_flavour = RE2::PartialMatch(kernel, R"(-[a-z]\w*$)");
  const std::string release = has_flavour ? kernel : kernel + "-amd64";
  return steps::boot_kernel({"linux-image-" + release, "linux-headers-" + release});
}

Scenario variant_of(Scenario scenario, Variant variant) {
  if (variant.driver.empty()) variant.driver = scenario.variant.driver;
  scenario.variant = variant;
  scenario.id += variant.suffix();
  if (variant.kernel.empty()) return scenario;
  const Step boot = boot_step(variant.kernel);
  scenario.given.insert(scenario.given.begin(), boot);
  if (scenario.peer) scenario.peer->insert(scenario.peer->begin(), boot);
  return scenario;
}

}  // namespace

std::vector<Scenario> variants_of(const std::vector<Scenario>& scenarios, const Strings& drivers,
                                  const Strings& kernels) {
  const Strings rows = axis_of(drivers, "--driver");
  const Strings columns = axis_of(kernels, "--kernel");
  std::vector<Scenario> all;
  for (const auto& scenario : scenarios) {
    for (const auto& driver : rows) {
      for (const auto& kernel : columns) all.push_back(variant_of(scenario, {driver, kernel}));
    }
  }
  return all;
}

}  // namespace gdrlab
