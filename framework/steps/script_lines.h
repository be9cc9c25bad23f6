#pragma once

#include <optional>
#include <string>

#include "framework/node/node.h"

namespace gdrlab {

/// A script that notes on its node how far it has got, since sh does not say where it stopped.
class TrackedScript {
 public:
  /// A script with one command, or with more than 500 lines, is left as it is.
  explicit TrackedScript(const std::string& script);

  /// It does what the script does, and has the same line numbers.
  [[nodiscard]] const std::string& text() const { return text_; }

  /// As in "line 3, `make`": where the last command that began on the node starts.
  [[nodiscard]] std::optional<std::string> last_place(Node& node) const;

 private:
  Strings lines_;
  std::string text_;
  bool is_tracked_ = false;
};

}  // namespace gdrlab
