#include "framework/results/merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"

namespace gdrlab {
namespace {

void check_complete(const std::vector<RunResult>& parts) {
  const std::size_t count = parts.at(0).shard ? parts[0].shard->count : 0;
  std::set<std::size_t> present;
  for (const auto& part : parts) {
    if ((part.shard ? part.shard->count : 0) != count)
      throw InputError("these results are not shards of one run: they were divided differently");
    if (part.shard && !present.insert(part.shard->number).second)
      throw InputError(fmt::format("shard {}/{} is given twice", part.shard->number, count));
  }
  for (std::size_t number = 1; number <= count; ++number) {
    if (!present.contains(number))
      throw InputError(fmt::format("the results of shard {}/{} are missing", number, count));
  }
}

void add_platform(RunResult& whole, const Platform& part) {
  Platform& platform = whole.platform;
  if (part.backend != platform.backend || part.release != platform.release) {
    throw InputError(fmt::format(
        "results from {} {} and from {} {} are not of one run. `gdrlab report` shows such side by "
        "side.",
        platform.backend, platform.release, part.backend, part.release));
  }
  if (platform.packages.empty()) platform = part;
  if (!part.packages.empty() && part.updates != platform.updates)
    throw InputError("these results are not of one run: they had different --updates");
  if (part.packages.empty() || part.packages == platform.packages) return;
  whole.notes.emplace_back("The shards' images had different packages.");
  platform.packages.insert(part.packages.begin(), part.packages.end());
}

void check_same_run(const RunResult& part, const RunResult& first) {
  const auto refuse = [](const std::string& reason) {
    throw InputError("these results are not of one run: " + reason);
  };
  if (part.candidates != first.candidates) refuse("they tested different candidates");
  if (part.selection != first.selection)
    refuse("they were cut from different choices of scenarios");
}

}  // namespace

RunResult merge(const std::vector<RunResult>& parts) {
  check_complete(parts);
  const RunResult& first = parts[0];
  RunResult whole{first.platform, {}, first.candidates, {}, first.options, first.policy};
  whole.twin = first.twin;
  std::set<std::string> ids;
  const auto add = [&](const ScenarioResult& result) {
    if (!ids.insert(result.id).second)
      throw InputError(result.id + " is in more than one of the results");
    whole.scenarios.push_back(result);
  };
  for (const auto& part : parts) {
    add_platform(whole, part.platform);
    check_same_run(part, first);
    whole.policy.strict |= part.policy.strict;
    whole.policy.ab &= part.policy.ab;
    for (const auto& pattern : part.policy.required) {
      if (!includes(whole.policy.required, pattern)) whole.policy.required.push_back(pattern);
    }
    for (const auto& note : part.notes) {
      if (!includes(whole.notes, note)) whole.notes.push_back(note);
    }
    for (const auto& result : part.scenarios) add(result);
    whole.left_out = concatenated(whole.left_out, part.left_out);
    for (const auto& id : part.unfinished)
      add({id, Verdict::error, "its run ended before it had a verdict"});
  }
  ids.insert(whole.left_out.begin(), whole.left_out.end());
  for (const auto& id : first.selection) {
    if (!ids.contains(id)) add({id, Verdict::error, "no shard ran it"});
  }
  std::ranges::sort(whole.scenarios, {}, &ScenarioResult::id);
  return whole;
}

}  // namespace gdrlab
