#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "framework/diagnosis/logs/pattern_filter.h"
#include "framework/diagnosis/logs/signatures.h"

namespace gdrlab::explain {

/// Where a pattern was seen.
struct Sighting {
  Strings evidence;     ///< A few different places, each as `FILE:LINE: text`.
  std::string version;  ///< For `differs_from`: the last version seen, which `evidence` cites.
};

/// A pattern that was not seen is absent.
using Sightings = std::map<const Pattern*, Sighting>;

/// Looks for the signatures' patterns in logs of any size, in one pass and in bounded memory.
class Scanner {
 public:
  /// The signatures must outlive it.
  explicit Scanner(std::span<const Signature> signatures);

  /// Returns whether the log has anything but white space in it.
  bool scan_file(const std::string& name, int fd);
  void scan_text(const std::string& name, std::string_view text);

  /// Returns and clears the sightings from all logs scanned since the last call.
  [[nodiscard]] Sightings take_sightings();

 private:
  struct Watch {
    const Pattern* pattern;
    Signature::Reader reader = nullptr;
    bool for_version = false;
    std::optional<About> about;
    int matches = 0;
    /// Evidence that counts only if its device matters, which a later line may show.
    std::map<PciAddress, std::string> by_device;
    std::string last_match;  ///< Saves capturing the version again, which is slow.
  };

  struct Line {
    std::uint64_t number;
    std::size_t text_start;
    std::size_t gist_start;
    std::optional<PciAddress> block;
  };

  static std::vector<Watch> watches_for(std::span<const Signature> signatures);
  static std::vector<const Pattern*> patterns_of(const std::vector<Watch>& watches);

  template <typename Source>
  void scan(const std::string& name, const Source& source);
  void add_line(std::uint64_t number, std::string_view line);
  void search_lines(std::size_t count);
  void search(std::string_view gist, std::size_t end);
  void search_for(Watch& watch, std::string_view gist, std::size_t end);
  void record(Watch& watch, std::string_view match);
  [[nodiscard]] std::vector<Line>::const_iterator line_of(std::string_view match) const;
  [[nodiscard]] std::string cite(std::string_view match) const;

  std::vector<Watch> watches_;
  PatternFilter filter_;
  Sightings sightings_;
  Devices devices_;

  // The lines of the current log that are yet to be searched.
  std::string name_;
  bool any_text_ = false;
  std::vector<Line> lines_;
  std::string text_;  ///< With a space after each line.
  std::string gist_;
};

}  // namespace gdrlab::explain
