#include "framework/scenario/catalogue.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/base/files.h"
#include "framework/base/interrupt.h"
#include "framework/scenario/cpp_scenario.h"
#include "framework/scenario/flow.h"

namespace gdrlab {
namespace {

constexpr std::size_t most_scenarios = 10'000;

/// A flow may have its machine beside it.
bool is_machine_profile(const fs::path& file) {
  const Yaml yaml = Yaml::load(file);
  return yaml.is_map() && yaml.find("host_bridges");
}

class FlowFinder {
 public:
  FlowFinder(std::vector<Scenario>& catalogue, const Fragments& fragments)
      : catalogue_(catalogue), fragments_(fragments) {
    for (const auto& scenario : catalogue) ids_.insert(scenario.id);
  }

  void add_folder(const fs::path& folder, const std::string& suite, const std::string& top_suite) {
    const fs::path real = fs::canonical(folder);
    if (!open_folders_.insert(real).second)
      throw InputError(folder.string() + " is a link to a folder that holds it. Remove the link.");
    for (const auto& path : list_folder(folder)) {
      throw_if_interrupted();
      const std::string name = path.filename();
      if (name.starts_with(".") || fragments_.has_file(path)) continue;
      if (fs::is_directory(path)) {
        add_folder(path, fs::path(suite) / name, top_suite);
      } else if (RE2::PartialMatch(name, flow_name_)) {
        if (is_machine_profile(path)) continue;
        add_flow(path, fs::path(suite.empty() ? top_suite : suite) / path.stem());
      } else if (path.extension() == ".txt" &&
                 RE2::PartialMatch(path.stem().native(), flow_name_)) {
        throw InputError(path.string() + ": a flow's name ends in .yaml. Take the .txt off.");
      }
    }
    open_folders_.erase(real);
  }

 private:
  void add_flow(const fs::path& file, const std::string& id) {
    if (printable(id) != id || id.find_first_of("*?[\\\t\n") != std::string::npos)
      throw InputError(file.string() + ": this name cannot be a scenario's id. Rename the file.");
    if (!ids_.insert(id).second) {
      throw InputError(fmt::format("{}: there is already a scenario called {}. Rename the file.",
                                   file.string(), id));
    }
    if (ids_.size() > most_scenarios)
      throw InputError(
          fmt::format("there are more scenarios than the limit of {}", most_scenarios));
    catalogue_.push_back(load_flow(file, id, fragments_));
  }

  const RE2 flow_name_{R"((?i)\.ya?ml$)"};
  std::vector<Scenario>& catalogue_;
  const Fragments& fragments_;
  std::set<std::string> ids_;
  std::set<fs::path> open_folders_;
};

}  // namespace

std::vector<Scenario> load_catalogue(const std::vector<fs::path>& folders) {
  std::vector<Scenario> catalogue = cpp_scenarios();
  try {
    Fragments fragments;
    for (const auto& folder : folders) fragments.add(folder);
    FlowFinder finder(catalogue, fragments);
    for (const auto& folder : folders) {
      if (!fs::is_directory(folder))
        throw InputError(folder.string() + " is not a folder of flows");
      const std::size_t before = catalogue.size();
      finder.add_folder(folder, "", fs::canonical(folder).filename());
      if (catalogue.size() == before)
        throw InputError(folder.string() + " holds no .yaml file of a flow");
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(message_of(error));
  }
  std::ranges::sort(catalogue, {}, &Scenario::id);
  return catalogue;
}

std::vector<Scenario> select_scenarios(const std::vector<Scenario>& catalogue,
                                       const Strings& patterns, const Strings& tags) {
  Strings all_ids;
  Strings all_tags;
  for (const auto& scenario : catalogue) {
    all_ids.push_back(scenario.id);
    all_tags.insert(all_tags.end(), scenario.tags.begin(), scenario.tags.end());
  }
  for (const auto& pattern : patterns) {
    if (std::ranges::none_of(all_ids, [&](const auto& id) { return glob_matches(pattern, id); })) {
      throw InputError(fmt::format("no scenario matches '{}'.{} `gdrlab list` shows them all.",
                                   pattern, suggestion(pattern, all_ids)));
    }
  }
  for (const auto& tag : tags) {
    if (!includes(all_tags, tag)) {
      throw InputError(fmt::format("no scenario has the tag '{}'.{} `gdrlab list` shows the tags.",
                                   tag, suggestion(tag, all_tags)));
    }
  }

  std::vector<Scenario> selected;
  std::ranges::copy_if(catalogue, std::back_inserter(selected), [&](const Scenario& scenario) {
    return (patterns.empty() || any_glob_matches(patterns, scenario.id)) &&
           (tags.empty() || std::ranges::find_first_of(tags, scenario.tags) != tags.end());
  });
  return selected;
}

}  // namespace gdrlab
