#include "framework/scenario/step_reader.h"

#include <algorithm>

#include "framework/scenario/verb.h"

namespace gdrlab {
namespace {

/// `no_peer` says why a step here cannot use a second node. It is empty if one can.
Steps read(const std::vector<Yaml>& items, const std::string& no_peer) {
  Steps parsed;
  for (const auto& item : items) {
    if (item.is_text() && includes(expanding_verbs(), item.text())) {
      std::ranges::move(Verb::named(item.text()).expand(), std::back_inserter(parsed));
      continue;
    }
    parsed.push_back(parse_step(item));
    parsed.back().place = item.place();
    if (!no_peer.empty() && parsed.back().needs.contains(Trait::two_nodes))
      item.fail("this step needs a second node, " + no_peer);
  }
  return parsed;
}

}  // namespace

Steps StepReader::steps(const Yaml& list) const {
  return read(fragments_.items_of(list), has_peer_ ? "" : "so add 'peer: healthy' to the flow");
}

Steps StepReader::setup(const Yaml& list) const {
  if (list.is_text()) return Verb::named(list.one_of(expanding_verbs(), "state")).expand();
  return setup(fragments_.items_of(list));
}

Steps StepReader::setup(const std::vector<Yaml>& items) {
  Steps all;
  for (const auto& item : items) {
    for (const auto& step : read({item}, "so it belongs under 'when' or 'then'")) {
      if (step.needs.contains(Permission::images))
        item.fail("a saved set-up keeps no image, so 'image' steps belong under 'when'");
      all.push_back(step);
    }
  }
  return all;
}

}  // namespace gdrlab
