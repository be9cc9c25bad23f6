#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "framework/diagnosis/causes.h"
#include "framework/diagnosis/logs/devices.h"
#include "framework/diagnosis/logs/pattern.h"

namespace gdrlab::explain {

/// What a message means. docs/explain.md describes each member under the same name.
struct Signature {
  /// Gets the gist from the start of a match on, and returns the parts of it that show the fault.
  using Reader = std::function<std::vector<std::string_view>(std::string_view)>;

  std::unique_ptr<const Pattern> match;
  Reader reader = nullptr;
  std::optional<About> about;

  // Optional conditions on the input as a whole. Null if not given.
  std::unique_ptr<const Pattern> with;
  std::unique_ptr<const Pattern> unless;
  std::unique_ptr<const Pattern> differs_from;

  Strings causes;  ///< The likeliest first. None for a signature that is only a hint.
  bool certain = true;
  Severity severity = Severity::error;
  std::string check;
  std::string remedy;
  Strings supports;
  Strings contradicts;

  std::vector<Yaml> examples;
  std::vector<Yaml> healthy;
};

/// The signatures in use, and the causes that they can name.
class Signatures {
 public:
  /// The signatures in framework/diagnosis/logs/signatures, and one for each entry of
  /// framework/diagnosis/xids.yaml.
  static Signatures built_in();

  /// Adds a file, or a folder's YAML files, and returns the new signatures. Throws InputError.
  std::span<const Signature> add(const std::filesystem::path& path);

  [[nodiscard]] std::span<const Signature> all() const { return signatures_; }
  [[nodiscard]] const Causes& causes() const { return causes_; }

 private:
  void add_definitions(const Yaml& file);
  [[nodiscard]] Signature read_signature(const Yaml& entry);
  [[nodiscard]] std::unique_ptr<const Pattern> read_pattern(const std::optional<Yaml>& value);
  [[nodiscard]] Strings read_causes(const std::optional<Yaml>& value) const;
  [[nodiscard]] Strings expand_terms(const Yaml& expressions, const Strings& outer,
                                     std::size_t& length) const;

  Causes causes_ = Causes::known();
  std::map<std::string, Yaml> terms_;
  std::vector<Signature> signatures_;
  int instructions_ = 0;
};

}  // namespace gdrlab::explain
