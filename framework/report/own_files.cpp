#include "framework/report/own_files.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <fstream>

#include "framework/base/errors.h"

namespace gdrlab {

bool holds_nothing(const fs::path& file) {
  std::error_code missing;
  return !fs::is_directory(file, missing) &&
         (!fs::is_regular_file(file, missing) || fs::is_empty(file, missing));
}

bool is_own(const fs::path& file, Written kind) {
  static const std::array<RE2, 5> beginnings{
      {{R"(^\{\s*"format":\s*\d+,\s*"backend":)", RE2::Latin1},
       {R"(^<\?xml .*\s*<testsuites>\s*<testsuite name="gdrlab" )", RE2::Latin1},
       {R"((?s)^<!DOCTYPE html>.*<title>gdrlab)", RE2::Latin1},
       {"^## gdrlab on ", RE2::Latin1},
       {"^# HELP gdrlab_", RE2::Latin1}}};
  if (std::error_code missing; !fs::is_regular_file(file, missing)) return false;
  std::string head(512, '\0');
  std::ifstream(file).read(head.data(), std::ssize(head));
  return RE2::PartialMatch(head, beginnings.at(static_cast<std::size_t>(kind)));
}

void refuse_to_overwrite(const fs::path& file, const std::string& option) {
  throw InputError(
      fmt::format("{} is there already, and {}. Move it, or choose another {}.", file.string(),
                  fs::is_directory(file) ? "is a folder" : "gdrlab did not write it", option));
}

}  // namespace gdrlab
