#include "framework/diagnosis/logs/signatures.h"

#include <fmt/core.h>

#include "framework/base/errors.h"
#include "framework/base/files.h"
#include "framework/base/interrupt.h"
#include "framework/base/resources.h"
#include "framework/diagnosis/logs/topology.h"
#include "framework/diagnosis/logs/xid_signatures.h"

namespace gdrlab::explain {
namespace {

constexpr std::size_t most_signatures = 2000;
constexpr std::size_t longest_pattern = 16 << 10;  // With its terms written out.
constexpr std::size_t deepest_term = 16;
constexpr int most_instructions = 1'000'000;  // Of RE2's programs for all patterns together.

/// A list's items, where one value stands for a list of one.
std::vector<Yaml> items_of(const std::optional<Yaml>& value) {
  if (!value) return {};
  return value->is_text() ? std::vector{*value} : value->items();
}

std::string text_of(const std::optional<Yaml>& value) { return value ? value->text() : ""; }

Severity severity_of(const std::optional<Yaml>& value) {
  return value ? read_severity(*value) : Severity::error;
}

Signature::Reader reader_of(const std::optional<Yaml>& value) {
  if (!value) return nullptr;
  const std::string name = value->one_of({"gpus-far-from-nics", "gpus-lacking-nvlinks"}, "reader");
  return name == "gpus-far-from-nics" ? gpus_far_from_nics : gpus_lacking_nvlinks;
}

std::optional<About> about_of(const std::optional<Yaml>& value) {
  if (!value) return std::nullopt;
  return value->one_of({"link", "path"}, "value") == "link" ? About::link : About::path;
}

std::vector<Yaml> load_files(const fs::path& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return {Yaml::load(path)};
  std::vector<Yaml> files;
  for (const auto& file : list_folder(path)) {
    if (file.extension() == ".yaml" || file.extension() == ".yml") {
      files.push_back(Yaml::load(file));
    }
  }
  return files;
}

}  // namespace

Signatures Signatures::built_in() {
  Signatures signatures;
  signatures.signatures_ = xid_signatures();
  signatures.add(data_path("framework/diagnosis/logs/signatures"));
  return signatures;
}

std::span<const Signature> Signatures::add(const fs::path& path) {
  const std::size_t known = signatures_.size();
  const std::vector<Yaml> files = load_files(path);
  for (const auto& file : files) add_definitions(file);
  for (const auto& file : files) {
    for (const auto& entry : items_of(file.find("signatures"))) {
      throw_if_interrupted();
      if (signatures_.size() == most_signatures) {
        entry.fail(fmt::format("there are more signatures than the limit of {}", most_signatures));
      }
      signatures_.push_back(read_signature(entry));
    }
  }
  return all().subspan(known);
}

void Signatures::add_definitions(const Yaml& file) {
  file.allow_keys({"causes", "terms", "signatures"});
  if (const auto causes = file.find("causes")) causes_.add(*causes);
  if (const auto terms = file.find("terms")) {
    for (const auto& [name, value] : terms->entries()) {
      if (!RE2::FullMatch(name.text(), R"([\w-]+)")) {
        name.fail("a term's name has only letters, digits, hyphens and underscores");
      }
      if (items_of(value).empty()) value.fail("a term needs at least one pattern");
      terms_.insert_or_assign(name.text(), value);
    }
  }
}

Signature Signatures::read_signature(const Yaml& entry) {
  entry.allow_keys({"match", "reader", "about", "with", "unless", "differs_from", "cause",
                    "certain", "severity", "check", "remedy", "supports", "contradicts", "examples",
                    "healthy"});
  Signature signature{.match = read_pattern(entry["match"]),
                      .reader = reader_of(entry.find("reader")),
                      .about = about_of(entry.find("about")),
                      .with = read_pattern(entry.find("with")),
                      .unless = read_pattern(entry.find("unless")),
                      .differs_from = read_pattern(entry.find("differs_from")),
                      .causes = read_causes(entry.find("cause")),
                      .severity = severity_of(entry.find("severity")),
                      .check = text_of(entry.find("check")),
                      .remedy = text_of(entry.find("remedy")),
                      .supports = read_causes(entry.find("supports")),
                      .contradicts = read_causes(entry.find("contradicts")),
                      .examples = items_of(entry.find("examples")),
                      .healthy = items_of(entry.find("healthy"))};
  const auto certain = entry.find("certain");
  signature.certain = (!certain || certain->flag()) && signature.causes.size() == 1;

  if (signature.causes.empty() && signature.supports.empty() && signature.contradicts.empty()) {
    entry.fail("a signature needs 'cause', 'supports' or 'contradicts'");
  }
  if (signature.causes.size() > 1 && signature.check.empty()) {
    entry.fail("a signature with several causes needs a 'check' that tells them apart");
  }
  if (signature.differs_from &&
      !(signature.match->has_version() && signature.differs_from->has_version())) {
    entry.fail("'match' and 'differs_from' each need a group (?P<version>...)");
  }
  return signature;
}

std::unique_ptr<const Pattern> Signatures::read_pattern(const std::optional<Yaml>& value) {
  if (!value) return nullptr;
  std::size_t length = 0;
  const Strings expressions = expand_terms(*value, {}, length);
  if (length > longest_pattern) {
    value->fail("with its terms written out, this is longer than the limit of " +
                format_size(longest_pattern));
  }
  std::unique_ptr<const Pattern> pattern;
  try {
    pattern = std::make_unique<Pattern>(expressions);
  } catch (const InputError& error) {
    value->fail(error.what());
  }
  instructions_ += pattern->regex().ProgramSize();
  if (instructions_ > most_instructions) {
    value->fail("the patterns up to here are over the limit, in length or in their repeats");
  }
  return pattern;
}

Strings Signatures::read_causes(const std::optional<Yaml>& value) const {
  if (!value) return {};
  const Strings known = causes_.ids();
  Strings ids;
  for (const auto& item : value->name_items()) {
    if (includes(ids, item.text())) item.fail(fmt::format("'{}' is given twice", item.text()));
    ids.push_back(item.one_of(known, "cause"));
  }
  return ids;
}

/// `outer` lists the terms that are being expanded, to detect cycles. `length` counts the bytes
/// read, and once it is over the limit the result is cut short.
Strings Signatures::expand_terms(const Yaml& expressions, const Strings& outer,
                                 std::size_t& length) const {
  static const RE2 term(R"((?s)(.*?)<< *([\w-]+) *>>)", RE2::Latin1);
  Strings all;
  for (const auto& expression : items_of(expressions)) {
    const std::string text = expression.text();
    length += text.size() + 1;
    re2::StringPiece rest(text);
    std::string& expanded = all.emplace_back();
    for (std::string before, name; RE2::Consume(&rest, term, &before, &name);) {
      if (length > longest_pattern) return all;
      if (!terms_.contains(name)) expression.fail(fmt::format("no term is called '{}'", name));
      if (includes(outer, name)) expression.fail(fmt::format("the term '{}' uses itself", name));
      if (outer.size() == deepest_term) {
        expression.fail(fmt::format("terms are nested deeper than the limit of {}", deepest_term));
      }
      const Strings inner = expand_terms(terms_.at(name), concatenated(outer, {name}), length);
      expanded += before + "(" + join(inner, "|") + ")";
    }
    expanded.append(rest.data(), rest.size());
  }
  return all;
}

}  // namespace gdrlab::explain
