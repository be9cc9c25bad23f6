#include "framework/diagnosis/logs/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "framework/base/interrupt.h"
#include "framework/diagnosis/logs/cleaner.h"
#include "framework/diagnosis/logs/log_reader.h"

namespace gdrlab::explain {
namespace {

/// Lines are searched in batches. A batch's tail is held back, as a match may run into the next.
constexpr std::size_t batch_size = 256 << 10;
constexpr std::size_t held_back = 4 * Pattern::reach;

/// A batch is filtered in windows. The smaller a window, the fewer patterns' keywords it holds.
constexpr std::size_t window_size = 32 << 10;

/// The search for a pattern stops after this many distinct lines, or this many matches.
constexpr std::size_t enough_lines = 3;
constexpr int enough_matches = 200;

constexpr std::size_t longest_quote = 300;
constexpr std::size_t longest_lead_in = 120;

/// Maps an index in the gist of `text` back to a position in `text`.
std::size_t position_of(std::size_t index, std::string_view text) {
  const auto* found =
      std::ranges::find_if(text, [&](char byte) { return gist_of(byte) != '\0' && index-- == 0; });
  return static_cast<std::size_t>(found - text.begin());
}

/// A one-line excerpt of `text` around the position `focus`, cut to a readable length.
std::string quote(std::string_view text, std::size_t focus) {
  const bool cut_start = text.size() > longest_quote && focus > longest_lead_in;
  if (cut_start) text.remove_prefix(std::min(focus, text.find(' ', focus - longest_lead_in)));
  std::string quoted = join(words(text.substr(0, 4 * longest_quote)), " ");
  if (quoted.size() > longest_quote || text.size() > 4 * longest_quote) {
    quoted = quoted.substr(0, std::min(longest_quote, quoted.rfind(' ', longest_quote))) + " ...";
  }
  return (cut_start ? "... " : "") + quoted;
}

std::string_view without_place(std::string_view evidence, std::string_view name) {
  return evidence.starts_with(name) ? evidence.substr(evidence.find(' ', name.size())) : evidence;
}

}  // namespace

Scanner::Scanner(std::span<const Signature> signatures)
    : watches_(watches_for(signatures)), filter_(patterns_of(watches_)) {}

std::vector<Scanner::Watch> Scanner::watches_for(std::span<const Signature> signatures) {
  std::vector<Watch> watches;
  for (const auto& each : signatures) {
    watches.push_back({each.match.get(), each.reader, each.differs_from != nullptr, each.about});
    if (each.differs_from) watches.push_back({each.differs_from.get(), nullptr, true});
    if (each.with) watches.push_back({each.with.get()});
    if (each.unless) watches.push_back({each.unless.get()});
  }
  return watches;
}

std::vector<const Pattern*> Scanner::patterns_of(const std::vector<Watch>& watches) {
  std::vector<const Pattern*> patterns(watches.size());
  std::ranges::transform(watches, patterns.begin(), &Watch::pattern);
  return patterns;
}

template <typename Source>
void Scanner::scan(const std::string& name, const Source& source) {
  name_ = name;
  any_text_ = false;
  Cleaner cleaner([this](std::uint64_t number, std::string_view line) { add_line(number, line); });
  source([&](std::string_view block) { cleaner.feed(block); });
  cleaner.finish();
  gist_ += '\n';  // So that a pattern such as `error 12\D` matches at the very end.
  search_lines(lines_.size());
}

bool Scanner::scan_file(const std::string& name, int fd) {
  scan(name, [&](const auto& take) { read_log(name, fd, take); });
  return any_text_;
}

void Scanner::scan_text(const std::string& name, std::string_view text) {
  scan(name, [&](const auto& take) { take(text); });
}

Sightings Scanner::take_sightings() {
  for (auto& watch : watches_) {
    for (auto& [address, line] : watch.by_device) {
      if (!watch.about || !devices_.matters(address, *watch.about)) continue;
      Strings& evidence = sightings_[watch.pattern].evidence;
      if (evidence.size() < enough_lines) evidence.push_back(std::move(line));
    }
    watch = {watch.pattern, watch.reader, watch.for_version, watch.about};
  }
  devices_ = {};
  return std::exchange(sightings_, {});
}

void Scanner::add_line(std::uint64_t number, std::string_view line) {
  lines_.push_back({number, text_.size(), gist_.size(), devices_.read(number, line)});
  append_gist(gist_, line);
  any_text_ = any_text_ || line.find_first_not_of(" \t\r\n") != std::string_view::npos;
  text_.append(line).push_back(' ');
  if (text_.size() < batch_size) return;
  const auto held =
      std::ranges::upper_bound(lines_, text_.size() - held_back, {}, &Line::text_start) - 1;
  if (held != lines_.begin()) search_lines(static_cast<std::size_t>(held - lines_.begin()));
}

/// Finds the matches that start in the first `count` lines, and then forgets those lines.
void Scanner::search_lines(std::size_t count) {
  const Line rest = count < lines_.size() ? lines_[count] : Line{0, text_.size(), gist_.size()};
  const std::size_t end = rest.gist_start;
  search(std::string_view(gist_).substr(0, end + Pattern::reach), end);

  lines_.erase(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(count));
  text_.erase(0, rest.text_start);
  gist_.erase(0, rest.gist_start);
  for (auto& line : lines_) {
    line.text_start -= rest.text_start;
    line.gist_start -= rest.gist_start;
  }
}

/// Records the matches that start before `end`.
void Scanner::search(std::string_view gist, std::size_t end) {
  for (std::size_t start = 0; start < end; start += window_size) {
    const std::size_t size = std::min(window_size, end - start);
    const std::string_view window = gist.substr(start, size + Pattern::reach);
    for (const int index : filter_.candidates(window))
      search_for(watches_[static_cast<std::size_t>(index)], window, size);
  }
}

void Scanner::search_for(Watch& watch, std::string_view gist, std::size_t end) {
  for (std::size_t at = 0; watch.matches < enough_matches; ++at) {
    throw_if_interrupted();
    const auto match = watch.pattern->find(gist.substr(at));
    if (!match) return;
    at = static_cast<std::size_t>(match->data() - gist.data());
    if (at >= end) return;
    for (const auto part :
         watch.reader ? watch.reader(gist.substr(at, Pattern::reach)) : std::vector{*match}) {
      if (watch.matches < enough_matches) record(watch, part);
    }
  }
}

void Scanner::record(Watch& watch, std::string_view match) {
  if (watch.about) {
    const std::string evidence = cite(match);
    const auto named = address_in(without_place(evidence, name_));
    if (const auto device = named ? named : line_of(match)->block) {
      const bool is_new = watch.by_device.size() < Devices::most &&
                          watch.by_device.emplace(*device, evidence).second;
      if (!is_new) ++watch.matches;
      return;
    }
  }
  Sighting& sighting = sightings_[watch.pattern];
  if (watch.for_version) {
    if (match == watch.last_match) return;
    watch.last_match = match;
    std::string version = watch.pattern->version_in(match);
    if (version != sighting.version) sighting = {{cite(match)}, std::move(version)};
    return;
  }
  std::string evidence = cite(match);
  const auto text = [this](std::string_view each) { return without_place(each, name_); };
  if (std::ranges::count(sighting.evidence, text(evidence), text) == 0) {
    sighting.evidence.push_back(std::move(evidence));
  }
  watch.matches = sighting.evidence.size() < enough_lines ? watch.matches + 1 : enough_matches;
}

/// `match` is a part of gist_.
std::vector<Scanner::Line>::const_iterator Scanner::line_of(std::string_view match) const {
  const auto start = static_cast<std::size_t>(match.data() - gist_.data());
  return std::ranges::upper_bound(lines_, start, {}, &Line::gist_start) - 1;
}

std::string Scanner::cite(std::string_view match) const {
  const auto start = static_cast<std::size_t>(match.data() - gist_.data());
  const auto first = line_of(match);
  const auto after = std::ranges::lower_bound(lines_, start + match.size(), {}, &Line::gist_start);
  const std::size_t end = after == lines_.end() ? text_.size() : after->text_start;
  const auto text = std::string_view(text_).substr(first->text_start, end - first->text_start);
  return fmt::format("{}:{}: {}", name_, first->number,
                     quote(text, position_of(start - first->gist_start, text)));
}

}  // namespace gdrlab::explain
