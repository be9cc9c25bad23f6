#pragma once

#include "framework/base/files.h"
#include "framework/base/yaml.h"

namespace gdrlab::hardware {

/// The value's text, in which ${node} may stand for a node's name. Throws InputError for what only
/// looks like a placeholder, such as $node, {node} or ${name}. `others` are further valid names.
std::string with_placeholders(const Yaml& value, const Strings& others = {});

/// As Yaml::path(), for a path that may have ${node}.
fs::path path_with_placeholders(const Yaml& value, const fs::path& folder);

/// Throws InputError if the value has a placeholder, or anything that looks like one.
void refuse_placeholders(const Yaml& value);

/// The text, with the node's name for each ${node}.
std::string for_node(std::string text, const std::string& node);

/// A path that is the same for all nodes.
fs::path site_path(const Yaml& value, const fs::path& folder);

}  // namespace gdrlab::hardware
