#include "framework/report/prometheus.h"

#include <fmt/core.h>

#include <algorithm>

namespace gdrlab {
namespace {

using Labels = std::vector<std::pair<std::string, std::string>>;

std::string label_value(const std::string& value) {
  std::string text = "\"";
  for (const char letter : printable(value)) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return text + '"';
}

class Gauge {
 public:
  Gauge(const std::string& name, const std::string& help)
      : name_("gdrlab_" + name),
        head_(fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name_, help)) {}

  void set(const std::string& node, Labels labels, std::int64_t value) {
    if (!node.empty()) labels.emplace(labels.begin(), "node", node);
    Strings parts;
    for (const auto& [name, text] : labels) parts.push_back(name + "=" + label_value(text));
    samples_[parts.empty() ? "" : "{" + join(parts, ",") + "}"] = value;
  }

  [[nodiscard]] std::string text() const {
    std::string text = samples_.empty() ? "" : head_;
    for (const auto& [labels, value] : samples_)
      text += fmt::format("{}{} {}\n", name_, labels, value);
    return text;
  }

 private:
  std::string name_;
  std::string head_;
  ByName<std::int64_t> samples_;  ///< By labels, since a repeated series spoils the whole file.
};

class Metrics {
 public:
  explicit Metrics(std::time_t now) { time_.set("", {}, now); }

  void add(const std::string& node, const Diagnosis& diagnosis) {
    examined_.set(node, {}, diagnosis.examined ? 1 : 0);
    if (!diagnosis.examined) return;
    for (const auto severity : {Severity::error, Severity::warning, Severity::info}) {
      findings_.set(node, {{"severity", name_of(severity)}},
                    std::ranges::count(diagnosis.findings, severity, &Finding::severity));
    }
    for (const auto& finding : diagnosis.findings) add(node, finding, finding.cause);
    for (const auto& each : diagnosis.unknown) unknown_.set(node, {{"cause", each.first}}, 1);
    for (const auto& gpu : diagnosis.gpus) {
      paths_.set(node, {{"gpu", gpu.address}},
                 std::ranges::count(gpu.paths, Outlook::works, &Path::outlook));
    }
  }

  [[nodiscard]] std::string text() const {
    return time_.text() + examined_.text() + findings_.text() + finding_.text() + unknown_.text() +
           paths_.text();
  }

 private:
  void add(const std::string& node, const Finding& finding, const std::string& root) {
    finding_.set(
        node, {{"cause", finding.cause}, {"severity", name_of(finding.severity)}, {"root", root}},
        1);
    for (const auto& consequence : finding.consequences) add(node, consequence, root);
  }

  Gauge time_{"last_run_timestamp_seconds", "When doctor wrote this file."};
  Gauge examined_{"examined", "Whether the node could be examined."};
  Gauge findings_{"findings", "How many root causes were found."};
  Gauge finding_{"finding", "A cause that was found, and the root cause that led to it."};
  Gauge unknown_{"unknown", "A cause that could not be checked."};
  Gauge paths_{"gpudirect_paths",
               "The adapters with which no check found an obstacle for the GPU."};
};

}  // namespace

std::string prometheus_text(const Diagnosis& diagnosis, std::time_t now) {
  Metrics metrics(now);
  metrics.add("", diagnosis);
  return metrics.text();
}

std::string prometheus_text(const FleetReport& report, std::time_t now) {
  Metrics metrics(now);
  for (const auto& node : report.nodes) metrics.add(node.name, node.diagnosis);
  return metrics.text();
}

}  // namespace gdrlab
