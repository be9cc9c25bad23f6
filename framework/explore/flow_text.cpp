// Writes a find as a flow.

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "framework/explore/find_text.h"

namespace gdrlab::explore {
namespace {

using YAML::BeginMap;
using YAML::BeginSeq;
using YAML::EndMap;
using YAML::EndSeq;

class FlowWriter {
 public:
  FlowWriter(const Find& find, const Plan& plan) : find_(find), fault_(find.fault), plan_(plan) {}

  std::string write() && {
    const Scenario& start = plan_.start;
    out_ << YAML::Comment("Found by gdrlab explore: " + describe(find_, plan_) + ".") << BeginMap
         << "summary" << start.summary;
    if (start.machine != default_machine) out_ << "machine" << start.machine;
    if (!start.variant.driver.empty()) out_ << "driver" << start.variant.driver;
    if (plan_.peer) write_setup("peer", *plan_.peer);
    if (!plan_.given.empty()) write_setup("given", plan_.given);
    if (!find_.route.empty()) {
      out_ << "when" << BeginSeq;
      for (const std::size_t action : find_.route) write_part(action);
      out_ << EndSeq;
    }
    write_then();
    write_breakage();
    out_ << EndMap;
    return std::string(out_.c_str()) + "\n";
  }

 private:
  void write_value(const Yaml& value) {
    if (value.is_text()) {
      const std::string text = value.text();
      // A literal block always ends in exactly one newline.
      const bool is_block = text.ends_with('\n') && trim(text).size() + 1 == text.size();
      if (is_block) out_ << YAML::Literal;
      out_ << (is_block ? trim(text) : text);
    } else if (value.is_map()) {
      out_ << BeginMap;
      write_entries(value, "");
      out_ << EndMap;
    } else {
      out_ << YAML::Flow << BeginSeq;
      for (const auto& item : value.items()) write_value(item);
      out_ << EndSeq;
    }
  }

  void write_entries(const Yaml& map, const std::string& except) {
    for (const auto& [key, value] : map.entries()) {
      if (key.text() == except) continue;
      out_ << key.text();
      write_value(value);
    }
  }

  void write_setup(const char* key, const std::vector<Yaml>& items) {
    out_ << key << BeginSeq;
    for (const auto& item : items) write_value(item);
    out_ << EndSeq;
  }

  void write_part(std::size_t part) {
    for (std::size_t i = 0; const auto& item : plan_.parts[part].items) {
      if (fault_.kind != Fault::Kind::broken_step || fault_.part != part || fault_.step != i++) {
        write_value(item);
        continue;
      }
      out_ << BeginMap;
      if (item.is_text()) out_ << item.text() << true;
      if (item.is_map()) write_entries(item, "id");
      out_ << "id" << faulty_step << EndMap;
    }
  }

  /// A flow must expect something. The plan's `then` may need actions that the find lacks.
  void write_then() {
    const bool is_in_an_action =
        fault_.kind == Fault::Kind::broken_step && fault_.part != plan_.then_part();
    out_ << "then" << BeginSeq;
    if (!is_in_an_action) write_part(plan_.then_part());
    if (fault_.kind == Fault::Kind::finding) {
      out_ << BeginMap << "ruled-out" << fault_.cause << "id" << faulty_step << EndMap;
    } else if (is_in_an_action || plan_.parts.back().steps.empty()) {
      out_ << BeginMap << "ruled-out"
           << "package-half-configured" << EndMap;
    }
    out_ << EndSeq;
  }

  void write_breakage() {
    const bool is_finding = fault_.kind == Fault::Kind::finding;
    if (fault_.kind == Fault::Kind::kernel_trace || (!is_finding && fault_.symptom.empty())) return;
    out_ << "known_breakage" << BeginMap << "at" << faulty_step << "symptom"
         << (is_finding ? fault_.cause + " is still found" : fault_.symptom);
    if (!is_finding && !fault_.cause.empty()) out_ << "cause" << fault_.cause;
    out_ << EndMap;
  }

  const Find& find_;
  const Fault& fault_;
  const Plan& plan_;
  YAML::Emitter out_;
};

}  // namespace

std::string describe(const Find& find, const Plan& plan) {
  const auto& [kind, part, step, symptom, cause] = find.fault;
  Route before = find.route;
  if (kind == Fault::Kind::broken_step) std::erase(before, part);
  const std::string after = before.empty() ? "" : "after " + plan.describe(before) + ", ";
  if (kind == Fault::Kind::finding) return after + "doctor finds " + cause;
  if (kind == Fault::Kind::kernel_trace) return after + "the kernel logs a trace: " + symptom;
  const Step& broken = plan.parts.at(part).steps.at(step);
  return fmt::format("{}'{}' breaks{}{}", after,
                     broken.id.empty() ? lines(broken.description).at(0) : broken.id,
                     symptom.empty() ? "" : " with \"" + symptom + "\"",
                     cause.empty() ? "" : ", because of " + cause);
}

std::string flow_of(const Find& find, const Plan& plan) { return FlowWriter(find, plan).write(); }

}  // namespace gdrlab::explore
