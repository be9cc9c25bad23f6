#include <fmt/core.h>

#include <list>
#include <nlohmann/json.hpp>

#include "framework/base/digest.h"
#include "framework/base/privacy.h"
#include "framework/bisect/bisection.h"
#include "framework/cli/testbed_options.h"
#include "framework/report/results_reader.h"

namespace gdrlab {
namespace {

using bisect::Bisection;
using bisect::Change;

/// Takes each `option VALUE` out of a run's options, and returns the values.
Strings take(const std::string& option, Strings& options) {
  Strings values;
  for (auto at = options.begin(); options.end() - (at = std::ranges::find(options, option)) >= 2;
       options.erase(at, at + 2))
    values.push_back(with_home_folder(at[1]));
  return values;
}

/// The testbed that a run's options describe.
struct Recorded {
  Recorded(const Strings& options, Progress& progress)
      : command(parse_recorded(options, [this](CLI::App& app) { testbed.add_to(app, scenarios); })),
        opened(testbed.open(progress)) {}

  ScenarioOptions scenarios;
  TestbedOptions testbed;
  std::shared_ptr<CLI::App> command;
  TestbedOptions::Opened opened;
};

/// The .deb files in these places, by checksum. One folder may hold several versions of a package.
std::map<std::string, fs::path> files_in(const Strings& places) {
  std::map<std::string, fs::path> files;
  for (const fs::path place : places) {
    const fs::path folder =
        place.extension() == ".changes" ? fs::absolute(place).parent_path() : place;
    for (const auto& file : fs::is_directory(folder) ? list_folder(folder) : std::vector{place}) {
      if (file.extension() == ".deb" && fs::is_regular_file(file))
        files[sha256_of_file(file)] = file;
    }
  }
  return files;
}

std::string good_version(const Change& change) {
  return change.good ? change.good->record.version : "";
}

std::string json_of(const Bisection& found) {
  using Json = nlohmann::ordered_json;
  const auto list = [](const std::vector<Change>& changes) {
    Json items = Json::array();
    for (const auto& change : changes)
      items.push_back({{"name", change.bad.record.name},
                       {"good", good_version(change)},
                       {"bad", change.bad.record.version}});
    return items;
  };
  return Json{{"format", 1},
              {"culprits", list(found.culprits)},
              {"needed", list(found.needed)},
              {"runs", found.runs}}
      .dump(2);
}

std::string text_of(const Bisection& found) {
  const auto list = [](const std::vector<Change>& changes) {
    std::string text;
    for (const auto& change : changes) {
      const auto& [name, version, sha256] = change.bad.record;
      text += fmt::format("\n  {}: {} -> {}{}", name, change.good ? good_version(change) : "none",
                          version, good_version(change) == version ? ", another build" : "");
    }
    return text;
  };
  return fmt::format("After {} runs, this is what turns the good run into the bad one:{}{}",
                     found.runs, list(found.culprits),
                     found.needed.empty() ? "" : "\nIt brings these along:" + list(found.needed));
}

class BisectCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    add_value(command, "SCENARIO", id_, "", "Its id, as both runs have it")->required();
    add_value(command, "--good", good_, "RESULTS", "A run in which it went well")->required();
    add_value(command, "--bad", bad_, "RESULTS", "A run in which it did not")->required();
    add_list(command, "--package", places_, "DIR", "Also look for the runs' packages here");
    add_list(command, "--snapshot", days_, "DATE", "Also look for them in the archive of that day");
    add_list(command, "--suite-dir", suite_folders_, "DIR", "Where the flow is, if it has moved");
    add_value(command, "--out", out_, "DIR", "Where each run's results go; the default is " + out_);
    add_flag(command, "--json", json_, "Print JSON");
  }

  ExitStatus execute() override {
    bisect::Request request{.good = read_results(good_), .bad = read_results(bad_), .out = out_};
    if (request.good.platform.has_real_nodes || request.bad.platform.has_real_nodes)
      throw InputError("bisect needs two runs on VMs, since it runs the scenario again and again");
    for (const auto& place : places_) {
      if (!fs::exists(place))
        throw InputError(fmt::format("cannot read {}: there is no such file", place));
    }
    Strings good_options = request.good.options;
    Strings bad_options = request.bad.options;
    const auto files = files_in(concatenated(
        places_, concatenated(take("--package", good_options), take("--package", bad_options))));
    if (!suite_folders_.empty()) take("--suite-dir", good_options);
    for (const auto& folder : suite_folders_)
      good_options.insert(good_options.end(), {"--suite-dir", folder});
    // The release may have come from a .changes file.
    if (!includes(good_options, "--release") && !includes(good_options, "--image") &&
        !request.good.platform.release.empty())
      good_options.insert(good_options.end(), {"--release", request.good.platform.release});

    Progress progress(json_ ? stderr : stdout);
    Recorded good(good_options, progress);
    request.scenario = scenario_on(good, request.good, progress);
    request.packages = good.opened.packages;

    std::list<Recorded> archives;
    archives.emplace_back(bad_options, progress);
    take("--snapshot", good_options);
    for (const auto& day : days_)
      archives.emplace_back(concatenated(good_options, {"--snapshot", day}), progress);
    request.find_file = [&](const PackageRecord& package) -> std::optional<fs::path> {
      if (files.contains(package.sha256)) return files.at(package.sha256);
      if (auto file = good.opened.backend->file_of(package)) return file;
      for (const auto& archive : archives) {
        if (auto file = archive.opened.backend->file_of(package)) return file;
      }
      return std::nullopt;
    };

    const Bisection found = bisect::bisect(*good.opened.backend, progress, request);
    fmt::print("{}\n", json_ ? json_of(found) : printable(text_of(found)));
    return ExitStatus::ok;
  }

 private:
  Scenario scenario_on(Recorded& recorded, const RunResult& run, Progress& progress) const {
    const Variant& variant = bisect::result_in(run, id_, "--good").variant;
    ScenarioOptions& options = recorded.scenarios;
    options.patterns = {variant.base_of(id_)};
    if (options.patterns[0] != id_) {
      options.drivers = words(variant.driver);
      options.kernels = words(variant.kernel);
    }
    std::vector<Scenario> scenarios = recorded.testbed.choose(options);
    recorded.testbed.start_on_twin(scenarios, recorded.opened, progress);
    return scenarios.back();
  }

  std::string id_;
  std::string good_;
  std::string bad_;
  Strings places_;
  Strings days_;
  Strings suite_folders_;
  std::string out_ = "gdrlab-bisect";
  bool json_ = false;
};

const SubcommandRegistration<BisectCommand> bisect_command(
    "bisect", "Name the packages that turn a good run into a bad one",
    "bisect upgrade/kernel --good monday --bad tuesday");

}  // namespace
}  // namespace gdrlab
