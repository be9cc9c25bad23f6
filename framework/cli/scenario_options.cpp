#include "framework/cli/scenario_options.h"

#include <re2/re2.h>

#include "framework/base/resources.h"
#include "framework/diagnosis/fabric/subnet_text.h"
#include "framework/packages/move.h"
#include "framework/runner/selection.h"
#include "framework/runner/shards.h"
#include "framework/runner/variants.h"
#include "framework/scenario/catalogue.h"
#include "framework/steps/fabric.h"
#include "framework/steps/rollout.h"

namespace gdrlab {
namespace {

/// Adds the scenario package/NAME for each pattern that is such an id.
void add_package_scenarios(const Strings& patterns, std::vector<Scenario>& catalogue) {
  static const RE2 id(R"(package/([a-z0-9][-+.a-z0-9]+))");
  for (const auto& pattern : patterns) {
    if (std::string package; RE2::FullMatch(pattern, id, &package) &&
                             std::ranges::count(catalogue, pattern, &Scenario::id) == 0) {
      catalogue.push_back(install_and_purge(package));
    }
  }
}

}  // namespace

std::vector<const CLI::Option*> ScenarioOptions::add_sources_to(CLI::App& command) {
  return {add_list(command, "--suite-dir", suite_folders, "DIR", "Add this folder's flows"),
          add_value(command, "--topology", topology, "FILE",
                    "Add the fabric in this ibnetdiscover dump, as fabric/site"),
          add_list(command, "--to", first_targets, "NAME=VERSION",
                   "Where upgrade/rollout moves a package, or the driver, ofed or kernel")};
}

void ScenarioOptions::add_variants_to(CLI::App& command) {
  add_list(command, "--driver", drivers, "SERIES",
           "Run with this series as the driver: current, open, tesla-470...");
  add_list(command, "--kernel", kernels, "NAME",
           "Run on this kernel: release, security, backports, 6.1.0-50...");
}

void ScenarioOptions::add_selection_to(CLI::App& command) {
  add_list(command, "PATTERN", patterns, "", "Globs over scenario ids; the default is all");
  add_list(command, "--tag", tags, "TAG", "Only scenarios with this tag");
  add_value(command, "--shard", shard_text, "K/N",
            "Only the Kth of N parts, whose results `gdrlab merge` joins");
}

std::optional<Shard> ScenarioOptions::shard() const {
  return shard_text.empty() ? std::nullopt : std::optional(parse_shard(shard_text));
}

std::vector<Scenario> ScenarioOptions::choose(bool has_candidates) const {
  std::vector<fs::path> folders{data_path("suites")};
  folders.insert(folders.end(), suite_folders.begin(), suite_folders.end());
  // `--to a=1 b=2` leaves the second target among the patterns.
  Strings globs;
  Strings targets = first_targets;
  for (const auto& each : patterns)
    (!first_targets.empty() && contains(each, "=") ? targets : globs).push_back(each);
  if (has_variants() && globs.empty() && tags.empty()) globs.emplace_back(matrix_scenario);
  if (!topology.empty()) std::erase(globs, "fabric/site");

  std::vector<Scenario> chosen;
  if (topology.empty() || !globs.empty() || !tags.empty()) {
    std::vector<Scenario> catalogue = load_catalogue(folders);
    if (has_candidates) add_package_scenarios(globs, catalogue);
    chosen = select_scenarios(catalogue, globs, tags);
  }
  if (!targets.empty()) {
    std::ranges::for_each(targets, check_target);
    const auto found = std::ranges::find(chosen, rollout_id, &Scenario::id);
    if (found == chosen.end()) throw InputError("--to is for upgrade/rollout, which is not chosen");
    *found = rollout(targets);
  }
  if (!topology.empty()) {
    const auto site = [subnet = load_subnet(topology)] { return subnet; };
    chosen.push_back(bring_up("fabric/site", fs::path(topology).filename(), site, false));
  }
  return has_variants() ? variants_of(chosen, drivers, kernels) : chosen;
}

}  // namespace gdrlab
