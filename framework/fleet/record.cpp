#include "framework/fleet/record.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/redact.h"
#include "framework/diagnosis/traits.h"

namespace gdrlab {
namespace {

constexpr std::string_view suffix = ".tar.gz";

ByName<fs::path> bundles_in(const fs::path& folder) {
  ByName<fs::path> bundles;
  for (const auto& file : list_folder(folder)) {
    const std::string name = file.filename();
    if (name.ends_with(suffix) && !name.starts_with('.'))
      bundles[name.substr(0, name.size() - suffix.size())] = file;
  }
  return bundles;
}

}  // namespace

void start_record(const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(fmt::format(
        "{} is there already. With --inventory, --capture takes a new folder.", folder.string()));
  }
  fs::create_directories(folder);
}

void add_to_record(const fs::path& folder, const std::string& node, const Survey& survey) {
  write_bundle(folder / (node + std::string(suffix)), redacted(survey));
}

bool is_record(const fs::path& folder) {
  return !fs::exists(folder / "results.json") && !bundles_in(folder).empty();
}

FleetChange compare_records(const fs::path& before, const fs::path& after) {
  const ByName<fs::path> earlier = bundles_in(before);
  const ByName<fs::path> later = bundles_in(after);
  FleetChange change;
  for (const auto& [name, file] : later) {
    const Facts facts = facts_of(read_bundle(file));
    NodeReport& node = change.after.nodes.emplace_back(NodeReport{name, {}, traits_of(facts)});
    Expectation expected{.accepted = {"differs-from-baseline"}};
    if (const auto old = earlier.find(name); old != earlier.end()) {
      expected.baseline = std::make_shared<const Facts>(facts_of(read_bundle(old->second)));
      for (const auto& [trait, value] : traits_of(*expected.baseline))
        change.traits[trait][{value, node.traits.at(trait)}].push_back(name);
    }
    node.diagnosis = diagnose(facts, expected);
    std::erase_if(node.diagnosis.findings,
                  [](const Finding& finding) { return finding.severity == Severity::info; });
  }
  for (const auto& [name, file] : earlier) {
    if (!later.contains(name)) change.after.nodes.push_back({name, "The later record lacks it."});
  }
  std::erase_if(change.traits, [](const auto& trait) {
    return std::ranges::all_of(
        trait.second, [](const auto& each) { return each.first.first == each.first.second; });
  });
  return change;
}

}  // namespace gdrlab
