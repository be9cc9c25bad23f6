#include "framework/scenario/fragments.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/base/errors.h"
#include "framework/base/resources.h"

namespace gdrlab {
namespace {

constexpr std::size_t most_steps = 100'000;
constexpr std::size_t deepest_use = 16;

}  // namespace

Fragments Fragments::built_in() {
  Fragments fragments;
  fragments.add(data_path("suites"));
  return fragments;
}

void Fragments::add(const fs::path& suite_folder) {
  if (!fs::is_directory(suite_folder / "fragments")) return;
  for (const auto& file : list_folder(suite_folder / "fragments")) {
    if (!RE2::FullMatch(file.filename().native(), R"((?i)[^.].*\.ya?ml)") || fs::is_directory(file))
      continue;
    const Yaml list = Yaml::load(file);
    if (list.is_map()) continue;  // It is a flow of a suite that is called "fragments".
    if (!lists_.emplace(file.stem(), list).second)
      list.fail(fmt::format("there is already a fragment called '{}'", file.stem().string()));
    files_.insert(file);
  }
}

std::vector<Yaml> Fragments::items_of(const Yaml& list) const { return expanded(list.items()); }

std::vector<Yaml> Fragments::expanded(const std::vector<Yaml>& list) const {
  std::vector<Yaml> items;
  std::size_t count = 0;
  append(list, {}, count, items);
  return items;
}

/// `outer` names the fragments that are being expanded around this list.
void Fragments::append(const std::vector<Yaml>& list, const Strings& outer, std::size_t& count,
                       std::vector<Yaml>& items) const {
  for (const auto& item : list) {
    if (++count > most_steps)
      item.fail(fmt::format("there are more steps than the limit of {}", most_steps));
    if (!item.is_map() || !item.find("use")) {
      items.push_back(item);
      continue;
    }
    item.allow_keys({"use"});
    const std::string name = item["use"].text();
    if (!lists_.contains(name)) {
      Strings names;
      for (const auto& each : lists_) names.push_back(each.first);
      std::ignore = item["use"].one_of(names, "fragment");
    }
    if (includes(outer, name)) item.fail(fmt::format("the fragment '{}' uses itself", name));
    if (outer.size() == deepest_use)
      item.fail(fmt::format("fragments are nested deeper than the limit of {}", deepest_use));
    append(lists_.at(name).items(), concatenated(outer, {name}), count, items);
  }
}

}  // namespace gdrlab
