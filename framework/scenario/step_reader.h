#pragma once

#include "framework/scenario/fragments.h"
#include "framework/scenario/step.h"

namespace gdrlab {

/// Reads the lists of steps in a flow or a plan. Throws InputError.
class StepReader {
 public:
  StepReader(const Fragments& fragments, bool has_peer)
      : fragments_(fragments), has_peer_(has_peer) {}

  [[nodiscard]] Steps steps(const Yaml& list) const;

  /// Steps whose result can be saved. `list` may also be the word `healthy`.
  [[nodiscard]] Steps setup(const Yaml& list) const;
  [[nodiscard]] static Steps setup(const std::vector<Yaml>& items);

 private:
  const Fragments& fragments_;
  bool has_peer_;
};

}  // namespace gdrlab
