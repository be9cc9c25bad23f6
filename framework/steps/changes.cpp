// The steps that show what an upgrade, or its rollback, did to a node.

#include "framework/steps/changes.h"

#include <fmt/core.h>

#include "framework/scenario/verb.h"

namespace gdrlab::steps {
namespace {

constexpr auto mark = "/var/lib/gdrlab/marked-state";

PackageVersions state_of(StepContext& context) {
  Node& node = context.node;
  PackageVersions state = context.packages.installed(node);
  state["(running kernel)"] = trim(node.run({{"uname", "-r"}}).out);
  state["(loaded driver)"] = trim(node.run({{"cat", "/sys/module/nvidia/version"}}).out);
  return state;
}

void mark_state(StepContext& context) {
  std::string text;
  for (const auto& [name, version] : state_of(context))
    text += fmt::format("{}\t{}\n", name, version);
  context.node.put(mark, text);
}

PackageVersions marked_state(Node& node) {
  PackageVersions marked;
  for (const auto& line : lines(node.get(mark))) {
    const auto tab = line.find('\t');
    marked[line.substr(0, tab)] = line.substr(tab + 1);
  }
  return marked;
}

void remark_on_changes(StepContext& context) {
  const Strings changes = changes_since_mark(context);
  if (context.remark != nullptr)
    *context.remark = changes.empty() ? "nothing differs" : join(changes, "\n");
}

Step parse_changes(const Yaml& step, const std::string& verb) {
  return step[verb].one_of({"mark", "show"}, "action") == "mark" ? mark_changes() : show_changes();
}

const Verb::Registration changes_verb({
    .name = "changes",
    .parse = parse_changes,
    .perform =
        [](const Step& step, StepContext& context) {
          (step.arguments[0] == "mark" ? mark_state : remark_on_changes)(context);
        },
});

}  // namespace

Step mark_changes() {
  return {"changes", {"mark"}, "mark the node's state", {Permission::destructive}};
}

Step show_changes() { return {"changes", {"show"}, "show what has changed since the mark"}; }

PackageVersions marked_packages(Node& node) {
  PackageVersions packages = marked_state(node);
  std::erase_if(packages, [](const auto& each) { return each.first.starts_with('('); });
  return packages;
}

Strings changes_since_mark(StepContext& context) {
  const auto shown = [](const std::string& version) { return version.empty() ? "none" : version; };
  Strings changes;
  for (const auto& [name, before, after] :
       moves_between(marked_state(context.node), state_of(context)))
    changes.push_back(fmt::format("{}: {} -> {}", name, shown(before), shown(after)));
  return changes;
}

}  // namespace gdrlab::steps
