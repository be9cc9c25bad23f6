#include "framework/packages/relations.h"

#include <re2/re2.h>

#include <algorithm>

#include "framework/packages/version.h"

namespace gdrlab {
namespace {

bool accepts(const Relation& relation, const std::string& version) {
  if (relation.comparison.empty()) return true;
  if (version.empty()) return false;
  if (is_older(version, relation.version)) return relation.comparison.starts_with('<');
  if (is_older(relation.version, version)) return relation.comparison.starts_with('>');
  return relation.comparison.ends_with('=');
}

}  // namespace

bool Relation::is_met_by(const Paragraph& package) const {
  if (package.field("Package") == name) return accepts(*this, package.field("Version"));
  const std::string provides = package.field("Provides");
  return contains(provides, name) &&
         std::ranges::any_of(clauses_in(provides), [&](const Clause& each) {
           return each[0].name == name && accepts(*this, each[0].version);
         });
}

std::vector<Clause> clauses_in(const std::string& field) {
  static const RE2 form(R"(^\s*([^\s(:]+)[^(]*(?:\(\s*([<=>]+)\s*([^\s)]+))?)", RE2::Latin1);
  std::vector<Clause> clauses;
  for (const auto& text : split(field, ",")) {
    Clause clause;
    for (const auto& alternative : split(text, "|")) {
      if (Relation each;
          RE2::PartialMatch(alternative, form, &each.name, &each.comparison, &each.version))
        clause.push_back(each);
    }
    if (!clause.empty()) clauses.push_back(clause);
  }
  return clauses;
}

std::vector<Clause> dependencies_of(const Paragraph& package) {
  return clauses_in(package.field("Pre-Depends") + "," + package.field("Depends"));
}

}  // namespace gdrlab
