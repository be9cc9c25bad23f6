#include "framework/cli/testbed_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/privacy.h"
#include "framework/cli/fleet_options.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/packages/apt/apt.h"
#include "framework/report/summary.h"
#include "framework/runner/context.h"

namespace gdrlab {

void TestbedOptions::add_to(CLI::App& command, ScenarioOptions& scenarios) {
  recorded_ = scenarios.add_sources_to(command);
  Strings names;
  for (const auto& entry : BackendDriver::registry()) names.push_back(entry.name);
  add_choice(command, "--backend", backend_name_, names, "Where nodes come from");

  const auto options = [&] { return std::as_const(command).get_options(); };
  const std::ptrdiff_t first = std::ssize(options());
  for (const auto& entry : BackendDriver::registry()) {
    const std::ptrdiff_t before = std::ssize(options());
    Driver& added = drivers_.emplace_back(Driver{entry.name, entry.make()});
    added.driver->add_options(command);
    added.options = options();
    added.options.erase(added.options.begin(), added.options.begin() + before);
  }
  add_value(command, "--nodes", nodes_, "dgx[001-004]",
            "Test each of these in turn, until one fails");
  auto* machine = add_value(
      command, "--machine", machine_, "NAME|FILE",
      fmt::format("The emulated machine, in place of {}: a profile or a capture", default_machine));
  add_value(command, "--twin", twin_file_, "BUNDLE",
            "Give the guest this node's machine, settings and packages")
      ->excludes(machine);
  add_list(command, "--package", packages_, "DEB|CHANGES|DIR",
           "Install these in place of the archive's");
  add_list(command, "--repo", repositories_, "LINE",
           "Prefer this repository, given as in sources.list");
  const auto all = options();
  recorded_.insert(recorded_.end(), all.begin() + first, all.end());
}

const Twin& TestbedOptions::twin() { return twin_ ? *twin_ : twin_.emplace(twin_file_); }

std::vector<Scenario> TestbedOptions::choose(ScenarioOptions scenarios) {
  if (!has_twin()) return place(scenarios.choose(!packages_.empty()));
  if (scenarios.has_variants())
    throw InputError(
        "a twin has its node's driver and kernel, so --twin excludes --driver and --kernel");
  const bool is_named = std::erase(scenarios.patterns, Twin::check_id) > 0;
  std::vector<Scenario> chosen;
  if (scenarios.selects() || (!is_named && !packages_.empty()))
    chosen = place(scenarios.choose(!packages_.empty()));
  chosen.insert(chosen.begin(), twin().check());
  return chosen;
}

std::vector<Scenario> TestbedOptions::place(std::vector<Scenario> scenarios) {
  if (machine_.empty() && !has_twin()) return scenarios;
  const std::string machine = has_twin() ? twin().machine() : find_machine(machine_);
  for (auto& scenario : scenarios) {
    if (scenario.machine == default_machine) scenario.machine = machine;
  }
  if (!has_twin() || scenarios.empty()) return scenarios;
  const std::string first = scenarios[0].id;
  std::erase_if(scenarios, [&](const Scenario& each) { return each.machine != machine; });
  if (scenarios.empty())
    throw InputError(first + " needs a machine of its own, so it cannot run on a twin");
  return scenarios;
}

std::vector<Likeness> TestbedOptions::start_on_twin(std::vector<Scenario>& scenarios,
                                                    const Opened& opened, Progress& progress) {
  if (!has_twin()) return {};
  Backend& backend = *opened.backend;
  backend.prepare(opened.packages);
  std::vector<Likeness> table = twin().take_on(scenarios, backend, roles_for(backend, scenarios));
  progress.say(describe(table) + "\n");
  return table;
}

std::string TestbedOptions::Driver::deciding_option() const {
  for (const CLI::Option* option : options) {
    if (option->count() > 0 && !includes(driver->tuning_options(), option->get_name()))
      return option->get_name();
  }
  return {};
}

const TestbedOptions::Driver& TestbedOptions::chosen_driver() const {
  const Driver* chosen = &drivers_.at(0);
  for (const auto& each : drivers_) {
    if (backend_name_.empty() ? !each.deciding_option().empty() : each.name == backend_name_)
      chosen = &each;
  }
  for (const auto& other : drivers_) {
    if (&other != chosen && !other.deciding_option().empty()) {
      throw InputError(fmt::format("{} is for --backend {}, and this run is on --backend {}",
                                   other.deciding_option(), other.name, chosen->name));
    }
  }
  return *chosen;
}

TestbedOptions::Opened TestbedOptions::open(Progress& progress, std::optional<Platform> repeated) {
  const Driver& chosen = chosen_driver();
  for (const auto& line : repositories_) check_repository(line, "--repo");
  const Upload upload = load_upload(packages_);
  Opened opened{
      chosen.driver->open({upload.release, std::move(repeated), has_twin() ? twin().release() : ""},
                          progress),
      {upload.candidates, repositories_},
      upload.notes};

  const Fleet* fleet = opened.backend->fleet();
  if (fleet != nullptr && (has_twin() || !machine_.empty())) {
    throw InputError(fmt::format("{} is for emulated nodes, and excludes {}",
                                 has_twin() ? "--twin" : "--machine", chosen.deciding_option()));
  }
  // This refuses a machine that is too large, before anything is fetched.
  if (has_twin() || !machine_.empty())
    std::ignore =
        opened.backend->capabilities(has_twin() ? twin().machine() : find_machine(machine_));
  if (nodes_.empty()) return opened;
  if (fleet == nullptr) throw InputError("--nodes is for real nodes. Name them with --inventory.");
  opened.nodes = chosen_nodes(*fleet, nodes_);
  return opened;
}

Strings TestbedOptions::arguments(bool with_packages) const {
  Strings all;
  for (const CLI::Option* option : recorded_) {
    const std::string name = option->get_name();
    if (option->count() == 0 || (!with_packages && includes({"--package", "--repo"}, name)))
      continue;
    if (option->get_expected_min() == 0) {
      const bool is_negated = !option->get_fnames().empty() && option->results().back() == "false";
      all.push_back(is_negated ? "--" + option->get_fnames()[0] : name);
      continue;
    }
    for (const auto& value : option->results())
      all.insert(all.end(), {name, without_private_text(value)});
  }
  return all;
}

}  // namespace gdrlab
