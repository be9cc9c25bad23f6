// The step that copies a file from beside its flow.

#include <fmt/core.h>

#include "framework/base/digest.h"
#include "framework/base/files.h"
#include "framework/node/operations.h"
#include "framework/scenario/verb.h"

namespace gdrlab::steps {
namespace {

constexpr std::uintmax_t largest_file = 16 << 20;

std::string checksum_of(const std::string& contents) { return Digest().update(contents).finish(); }

std::string contents_of(const fs::path& file, const Yaml& from) {
  try {
    if (fs::exists(file) && !fs::is_regular_file(file))
      throw InputError("it is no regular file. Copy each file with a step of its own");
    return read_input(file, largest_file);
  } catch (const fs::filesystem_error& error) {
    from.fail(fmt::format("cannot read {}: {}", file.string(), error.code().message()));
  } catch (const InputError& error) {
    from.fail(fmt::format("cannot copy {}: {}", file.string(), error.what()));
  }
}

Step parse_copy(const Yaml& step, const std::string& verb) {
  const Yaml places = step[verb];
  if (!places.is_map()) places.fail("write this as 'copy: {from: FILE, to: PATH}'");
  places.allow_keys({"from", "to"});
  const fs::path file = places["from"].path(step.folder());
  fs::path target = places["to"].text();
  if (!target.is_absolute() || printable(target.native()) != target.native())
    places["to"].fail("give the path on the node, from / on");
  if (!target.has_filename()) target /= file.filename();

  // The checksum is among the arguments, so that a changed file makes a new saved state.
  const std::string checksum = checksum_of(contents_of(file, places["from"]));
  const bool is_program =
      (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
  const std::string mode = is_program ? "755" : "644";
  const auto copy = [=](StepContext& context) {
    const std::string contents = read_input(file, largest_file);
    if (checksum_of(contents) != checksum)
      throw TestbedError(file.string() + " has changed since its flow was read");
    context.node.put(target, contents);
    check(context.node, {{"chmod", mode, "--", target}});
  };
  return {.verb = verb,
          .arguments = {target, checksum, mode},
          .description = fmt::format("copy {} to {}", places["from"].text(), target.string()),
          .needs = {Permission::destructive},
          .body = copy};
}

const Verb::Registration copy_verb({
    .name = "copy",
    .parse = parse_copy,
    .perform = [](const Step& step, StepContext& context) { step.body(context); },
});

}  // namespace
}  // namespace gdrlab::steps
