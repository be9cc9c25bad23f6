#pragma once

#include <map>
#include <set>

#include "framework/base/files.h"
#include "framework/base/yaml.h"

namespace gdrlab {

/// Named lists of steps that flows share. Each is a file in a suite folder's `fragments`.
class Fragments {
 public:
  /// The fragments that come with gdrlab.
  static Fragments built_in();

  /// Adds a suite folder's fragments. Throws InputError for a name that is taken.
  void add(const fs::path& suite_folder);

  [[nodiscard]] bool has_file(const fs::path& file) const { return files_.contains(file); }

  /// A list's items, with each `use: NAME` replaced by that fragment's. Throws InputError.
  [[nodiscard]] std::vector<Yaml> items_of(const Yaml& list) const;
  [[nodiscard]] std::vector<Yaml> expanded(const std::vector<Yaml>& list) const;

 private:
  void append(const std::vector<Yaml>& list, const Strings& outer, std::size_t& count,
              std::vector<Yaml>& items) const;

  std::map<std::string, Yaml> lists_;
  std::set<fs::path> files_;
};

}  // namespace gdrlab
