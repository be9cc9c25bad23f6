#include "framework/diagnosis/redact.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <functional>

#include "framework/diagnosis/diagnosis.h"
#include "framework/diagnosis/record.h"

namespace gdrlab {
namespace {

/// A kind of private value. The regex's second group captures it, and `alias` formats its alias.
struct Rule {
  std::string regex;
  std::string alias;
};

/// These rules apply to every row, because no other fact looks like these identifiers. The checks
/// tell a GID's kind from its first hex group, so each kind has aliases of its own.
const std::vector<Rule> identifier_rules{
    {R"(()\b(fe80(?::[0-9a-f]{4}){7}|fe80::[0-9a-f:]+))", "fe80::{:x}"},
    {R"(()\b((?:0000:){5}ffff:[0-9a-f]{4}:[0-9a-f]{4}))", "::ffff:192.0.2.{}"},
    {R"(()\b((?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4})\b)", "gid-{}"},
    {R"(()\b((?:[0-9a-f]{2}:){5,}[0-9a-f]{2})\b)", "02:00:00:00:00:{:02x}"},
    {R"(()\b([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b)", "uuid-{}"},
    {R"(\b(enx|ibx|rocex)([0-9a-f]{12,})\b)", "{}"},
};

const std::string secret_name =
    R"([\w.-]*(?:token|passw|passphrase|secret|credential|key|auth|pwd|pass|cookie|user|login)[\w-]*)";
const std::string secret_value = R"(("[^"]*"|'[^']*'|\S+))";
const std::string octet = R"((?:25[0-5]|2[0-4]\d|1?\d?\d))";

/// Applied in this order, and not to facts: a version or package name could match some of them.
const std::vector<Rule> text_rules{
    {R"((\w+://)([^\s'"<>]+))", "server{}.example"},
    {R"((\b(?:bearer|basic) +)(\S+))", "secret{}"},
    {"(" + secret_name + R"(["']? *[=:] *))" + secret_value, "secret{}"},
    {R"(((?:^|\s)(?:--?)" + secret_name + R"(|-[pu]|password|token) +))" + secret_value,
     "secret{}"},
    {R"(()((?:[\w.%+-]+:)?[\w.%+-]+@[\w-]+(?:\.[\w-]+)*))", "address{}"},
    {R"((serial(?: number)? *[:=] *)(\S+))", "serial-{}"},
    {R"((pid=[^,]*, name=)([^,]+))", "program{}"},
    {R"((^|\W)((?:[0-9a-f]{1,4}(?::[0-9a-f]{1,4})*)?::[0-9a-f]{1,4}(?:[:.][0-9a-f]{1,4})*)"
     R"(|[0-9a-f]{1,4}(?::[0-9a-f]{1,4})+::)(?:$|\W))",
     "2001:db8::{:x}"},
    {R"((^|[^.\d])((?:)" + octet + R"(\.){3})" + octet + R"()(?:$|[^.\d]|\.$|\.\D))", "192.0.2.{}"},
    {R"(()\b((?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|mil|io|ai|eu|de|fr|uk|ch|cn|jp|local|lan)"
     R"(|internal|corp|cluster))(?:$|[^\w.-]|\.$|\.\s))",
     "server{}.example"},
};

/// Gives equal values equal aliases.
class Aliases {
 public:
  std::string of(const std::string& value, const std::string& form) {
    auto& numbers = by_form_[form];
    return fmt::format(fmt::runtime(form),
                       numbers.emplace(value, numbers.size() + 1).first->second);
  }

 private:
  ByName<ByName<std::size_t>> by_form_;
};

using Rewrite = std::function<std::string(const std::string&)>;

/// Rewrites the second group of each match.
std::string rewritten(const std::string& text, const RE2& regex, const Rewrite& rewrite) {
  std::string result;
  std::size_t done = 0;
  std::array<re2::StringPiece, 3> groups;
  while (regex.Match(text, done, text.size(), RE2::UNANCHORED, groups.data(), groups.size())) {
    const std::string value(groups[2].data(), groups[2].size());
    const auto start = static_cast<std::size_t>(groups[2].data() - text.data());
    result += text.substr(done, start - done) + rewrite(value);
    done = start + value.size();
  }
  return result + text.substr(done);
}

/// A path in a system folder identifies nobody, and is kept. In any other path, every component
/// that is not known to be harmless gets an alias.
std::string anonymous_path(const std::string& path, Aliases& aliases) {
  static const RE2 system_path(
      R"(/(?:(?:usr/)?(?:s?bin|lib(?:32|64)?)|usr/(?:include|share)|boot|dev|proc|sys|)"
      R"(usr/src/(?:linux|kernels|nv|mlnx|ofa|gdr)[^/]*|var/lib/(?:apt|dkms|dpkg|rpm))(?:/.*)?)",
      RE2::Latin1);
  static const RE2 harmless(
      R"(|\.\.?|usr|local|opt|etc|var|run|tmp|src|home|s?bin|lib(?:32|64)?|include|share|stubs|)"
      R"(targets|compat(?:-[\d.]+)?|cuda(?:-[\d.]+)?|nvidia|mellanox|nccl|nvshmem|hpcx|ucx|)"
      R"(python[\d.]*|(?:site|dist)-packages|(?:x86_64|aarch64|sbsa)-linux(?:-gnu)?|)"
      R"(lib(?:cuda|nvidia-\w+|nccl|nvshmem_host|ibverbs|gdrapi)\.so[\d.]*|)"
      R"(security|systemd|system|udev|init\.d|rc\.local|crontab|modules|limits\.conf|)"
      R"((?:limits|modules-load|modprobe|cron|rules|rc.)\.d|[\w-]+\.target\.wants|)"
      R"((?:nvidia[-_]|nv_)?peer_?mem(?:\.conf|\.service)?)",
      RE2::Latin1);
  if (RE2::FullMatch(path, system_path) && !contains(path, "/../")) return path;
  static const RE2 part("()([^/]+)", RE2::Latin1);
  return rewritten(path, part, [&](const std::string& name) {
    return RE2::FullMatch(name, harmless) ? name : aliases.of(name, "name{}");
  });
}

std::string anonymous_paths_in(const std::string& text, Aliases& aliases) {
  static const RE2 path(R"(((?:^|[^\w./~-])(?:-[A-Za-z])?)((?:/|~|\.\./|home/)[^\s:;,'"()<>]+))",
                        RE2::Latin1);
  return rewritten(text, path, [&](const auto& each) { return anonymous_path(each, aliases); });
}

/// A site's own command may take a secret in any form, so only modprobe's usual words stay.
std::string anonymous_command(const std::string& command, Aliases& aliases) {
  static const RE2 usual(
      R"((?:(?:/usr)?/s?bin/)?(?:modprobe|true|false)|off|-[a-z]|--[a-z-]+|\$CMDLINE_OPTS|;|&&|\|\||)"
      R"(nvidia(?:[-_](?:current|open|tesla|legacy|[\dx]+|uvm|drm|modeset|peermem|fs))*;?|NVreg_\w+=\d+)");
  Strings all = words(command);
  for (auto& word : all) {
    if (!RE2::FullMatch(word, usual)) word = aliases.of(word, "word{}");
  }
  return join(all, " ");
}

/// What a part of a row holds.
enum class Field { fact, text, path, command };

Field kind_of_value(const std::string& topic, const std::string& key, const std::string& value) {
  static const RE2 listed_gpu(R"(^[0-9A-F]{4,}:\w\w:\w\w\.\d, )");
  if (topic == "smi" && key == "line") {
    return RE2::PartialMatch(value, listed_gpu) ? Field::fact : Field::text;
  }
  if (topic == "libraries" && key == "file") return Field::path;
  if (topic == "modprobe_rules") return Field::command;
  const bool quoted = (topic == "kernel_log" && key == "line") ||
                      (topic == "dkms" && key == "log") || topic == "settings" ||
                      (topic == "programs" && key == "version");
  return quoted ? Field::text : Field::fact;
}

/// Calls `rewrite` for each failure, and for the subject and the value of each row.
void rewrite_fields(Survey& survey,
                    const std::function<std::string(Field, const std::string&)>& rewrite) {
  static const RE2 form("([^\t]*)\t([^\t]*)\t(.*)", RE2::Latin1);
  for (auto& [topic, answer] : survey) {
    answer.failure = rewrite(Field::text, answer.failure);
    std::string rows;
    for (const auto& row : lines(answer.rows)) {
      std::string subject;
      std::string key;
      std::string value;
      if (!RE2::FullMatch(row, form, &subject, &key, &value)) continue;  // It holds no fact.
      rows += fmt::format("{}\t{}\t{}\n",
                          rewrite(topic == "peermem_at_boot" ? Field::path : Field::fact, subject),
                          key, rewrite(kind_of_value(topic, key, value), value));
    }
    answer.rows = std::move(rows);
  }
}

void apply(const Rule& rule, bool in_facts, Survey& survey, Aliases& aliases) {
  const RE2 regex("(?i)" + rule.regex, RE2::Latin1);
  rewrite_fields(survey, [&](Field field, const std::string& text) {
    if (field == Field::fact && !in_facts) return text;
    return rewritten(text, regex, [&](const auto& value) { return aliases.of(value, rule.alias); });
  });
}

/// Removes the rows that name the host and its users from the survey. Returns each name with the
/// format of its alias, longest name first.
std::vector<std::pair<std::string, std::string>> take_names(Survey& survey) {
  std::string& rows = survey["system"].rows;
  const Record system = record_for(records_of(rows), "system");
  RE2::GlobalReplace(&rows, R"((?m)^system\t(hostname|domainname|username)\t.*\n?)", "");

  const std::string host = system.text("hostname");
  const auto dot = std::min(host.find('.'), host.size());
  std::vector<std::pair<std::string, std::string>> names;
  for (const auto& name : {host, host.substr(std::min(dot + 1, host.size())),
                           system.text("domainname"), host.substr(0, dot)}) {
    names.emplace_back(name, "host");
  }
  for (const auto& name : system.all("username")) names.emplace_back(name, "user{}");
  std::erase_if(names, [](const auto& each) {
    return includes({"", "(none)", "root"}, each.first);
  });
  std::ranges::stable_sort(names, std::greater(), [](auto& each) { return each.first.size(); });
  return names;
}

auto conclusions(const Survey& survey) {
  const Diagnosis diagnosis = diagnose(facts_of(survey));
  std::vector<Severity> severities;
  for (const auto& finding : diagnosis.findings) severities.push_back(finding.severity);
  return std::tuple(diagnosis.causes(), severities, diagnosis.ruled_out, diagnosis.unknown.size());
}

/// Replaces a host or user name with its alias. A host may be called a100 or nvidia, so any
/// spelling of the name that also occurs in the facts is kept.
void replace_name(const std::string& name, const std::string& form, Survey& survey,
                  Aliases& aliases) {
  const std::string word = "(^|[^a-zA-Z0-9])(" + RE2::QuoteMeta(name) + ")(?:$|[^a-zA-Z0-9])";
  const RE2 regex("(?i)" + word, RE2::Latin1);
  const bool is_domain = RE2::PartialMatch(name, R"(\.[a-zA-Z])");
  Strings words_of_facts;
  rewrite_fields(survey, [&](Field field, const std::string& text) {
    if (field != Field::fact || is_domain) return text;
    return rewritten(text, regex, [&](const std::string& spelling) {
      if (!includes(words_of_facts, spelling)) words_of_facts.push_back(spelling);
      return spelling;
    });
  });

  Survey renamed = survey;
  rewrite_fields(renamed, [&](Field field, const std::string& text) {
    if (field == Field::fact && !is_domain) return text;
    return rewritten(text, regex, [&](const std::string& spelling) {
      return includes(words_of_facts, spelling) ? spelling : aliases.of(name, form);
    });
  });
  // Keep the renaming only if the diagnosis is unchanged: the name may be a word such as Xid.
  if (renamed != survey && conclusions(renamed) == conclusions(survey)) survey = std::move(renamed);
}

}  // namespace

Survey redacted(Survey survey) {
  const auto names = take_names(survey);
  Aliases aliases;
  for (const auto& rule : identifier_rules) apply(rule, true, survey, aliases);
  for (const auto& rule : text_rules) apply(rule, false, survey, aliases);
  rewrite_fields(survey, [&](Field field, const std::string& text) {
    if (field == Field::path) return anonymous_path(text, aliases);
    if (field == Field::command) return anonymous_command(text, aliases);
    return field == Field::text ? anonymous_paths_in(text, aliases) : text;
  });
  for (const auto& [name, form] : names) replace_name(name, form, survey, aliases);
  return survey;
}

}  // namespace gdrlab
