#pragma once

#include "framework/runner/context.h"

namespace gdrlab {

/// Keeps track of the candidates that a scenario's node gets, and checks that it really has them.
class CandidateTracker {
 public:
  /// The names of the candidates that take part are added to `involved`.
  CandidateTracker(const RunContext& context, std::set<std::string>& involved)
      : context_(context), involved_(involved) {}

  /// The step that replaces the image's packages by candidates, if there are any to replace.
  [[nodiscard]] Steps image_replacement() const;

  /// The candidates that the step installs. If its dependencies cannot be resolved, this returns
  /// all candidates, since any of them may be the reason.
  [[nodiscard]] Candidates brought_by(const Step& step) const;

  /// Counts a step's candidates as taking part, although it may not have installed them.
  void mark_involved(const Step& step);

  /// Counts every candidate given to the testbed as taking part, since an upgrade step names none.
  void mark_involved(const Testbed& testbed);

  /// A set-up may replace a candidate on purpose, by naming another source or version. Such a
  /// candidate is not expected on the node until that other version has gone.
  void note_displaced(const Steps& setup, Testbed& testbed);

  /// Checks the files of each candidate that is newly installed. Throws TestbedError.
  void verify(Testbed& testbed);

 private:
  [[nodiscard]] Candidates among(const Strings& packages, bool with_recommends) const;

  RunContext context_;
  std::set<std::string>& involved_;
  std::set<std::string> verified_;
  PackageVersions displacing_;  ///< What the set-up has left in place of candidates.
};

}  // namespace gdrlab
