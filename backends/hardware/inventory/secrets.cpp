#include "backends/hardware/inventory/secrets.h"

#include <re2/re2.h>

#include <cstdlib>

#include "framework/support/errors.h"

namespace gdrlab::hardware {
namespace {

// Several groups of nodes may name one variable.
std::string take_from_environment(const std::string& name) {
  static std::map<std::string, std::string> taken;
  if (const char* value = std::getenv(name.c_str())) taken[name] = value;
  unsetenv(name.c_str());
  return taken[name];
}

}  // namespace

void Secrets::add(const std::string& variable, const Yaml& source, const fs::path& folder) {
  if (!RE2::FullMatch(variable, R"([A-Za-z_]\w*)"))
    source.fail("a secret is named as a variable is");
  if (!source.is_map() || source.entries().size() != 1)
    source.fail("a secret is {env: NAME} or {file: PATH}, and never stands in the inventory");
  source.allow_keys({"env", "file"});

  std::string value;
  if (const auto name = source.find("env")) {
    value = take_from_environment(name->text());
    if (value.empty()) missing_.push_back("$" + name->text() + " is not set");
  } else {
    try {
      value = read_file(folder / source["file"].text());
      value.erase(value.find_last_not_of("\r\n") + 1);
      if (value.empty()) missing_.push_back(source["file"].text() + " is empty");
    } catch (const fs::filesystem_error& error) {
      missing_.push_back(error.path1().string() + ": " + error.code().message());
    }
  }
  if (!value.empty()) values_[variable] = value;
}

Strings Secrets::environment() const {
  if (!missing_.empty()) throw TestbedError("the hooks lack a secret: " + join(missing_, "; "));
  Strings settings;
  for (const auto& [variable, value] : values_) settings.push_back(join({variable, value}, "="));
  return settings;
}

std::string Secrets::hidden_in(std::string text) const {
  // The longest first, since one may be part of another.
  std::multimap<std::size_t, std::string, std::greater<>> by_length;
  for (const auto& each : values_) by_length.emplace(each.second.size(), each.second);
  constexpr std::string_view mask = "[secret]";
  for (const auto& [length, value] : by_length) {
    for (auto at = text.find(value); at != std::string::npos;
         at = text.find(value, at + mask.size()))
      text.replace(at, length, mask);
  }
  return text;
}

}  // namespace gdrlab::hardware
