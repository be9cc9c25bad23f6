#include "framework/node/node.h"

#include "framework/node/package_name.h"
#include "framework/support/errors.h"

namespace gdrlab {

AptArguments Node::provide(const Strings& packages, bool with_recommends) {
  Strings names;
  for (const auto& package : packages) {
    const auto [name, source] = PackageName::parse(package);
    if (!source.empty()) throw Unmet("this testbed has no package source called " + source);
    if (name != PackageName::everything) names.push_back(name);
  }
  offer(names, with_recommends);
  return {names};
}

Provisioner& Node::provisioner() { throw Unmet("this node is not provisioned from an image"); }

void Node::set_cable(bool /*plugged*/) { throw Unmet("this node's cable cannot be pulled"); }

}  // namespace gdrlab
