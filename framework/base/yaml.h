#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framework/base/text.h"

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace gdrlab {

/// A value in a YAML file, read strictly. Whatever is wrong is an InputError with file and line.
class Yaml {
 public:
  static Yaml load(const std::filesystem::path& file);

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_map() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t number() const;  ///< Decimal, or hexadecimal after 0x.
  [[nodiscard]] std::vector<Yaml> items() const;
  [[nodiscard]] Strings texts() const;  ///< A list, or one value that stands for a list of one.

  /// Like texts(), for names and patterns: commas separate them, with or without brackets.
  [[nodiscard]] Strings names() const;
  /// Like names(), but each name keeps its line for error messages.
  [[nodiscard]] std::vector<Yaml> name_items() const;

  /// The value as a path, relative to `folder` unless it is absolute or starts with `~/`.
  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& folder) const;

  /// The text, which must be one of `choices`. `what` names their kind in the error.
  [[nodiscard]] std::string one_of(const Strings& choices, const std::string& what) const;

  /// A map's keys and values, in the file's order. A repeated key is an error.
  [[nodiscard]] std::vector<std::pair<Yaml, Yaml>> entries() const;
  void allow_keys(const Strings& keys) const;
  [[nodiscard]] std::optional<Yaml> find(const std::string& key) const;
  Yaml operator[](const std::string& key) const;

  [[nodiscard]] std::filesystem::path folder() const;  ///< That of its file.
  [[nodiscard]] std::string place() const;             ///< FILE:LINE
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  struct Source {
    std::string file;
    std::string text;
  };

  Yaml(const YAML::Node& node, std::shared_ptr<const Source> source, int line);

  // Behind a pointer, because assigning to a YAML::Node rewrites the document.
  std::shared_ptr<const YAML::Node> node_;
  std::shared_ptr<const Source> source_;
  int line_;
};

}  // namespace gdrlab
