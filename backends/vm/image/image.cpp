#include "backends/vm/image/image.h"

#include <fmt/core.h>

#include "backends/vm/packages/host_apt.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/process.h"
#include "framework/base/resources.h"
#include "framework/base/yaml.h"

namespace gdrlab::vm {
namespace {

void build_image(const fs::path& folder, const Archive& archive, const Recipe& recipe) {
  Command build{.argv = as_private_root(), .timeout = 1h};
  build.argv.insert(build.argv.end(),
                    {data_path("vm-images/build-image"), folder, recipe.source.suite,
                     "--include=" + join(recipe.packages, ",")});
  for (const auto& setting : host_transport_settings()) build.argv.push_back("--aptopt=" + setting);
  build.input = join(archive.source_lines(), "\n") + "\n";
  build.argv.emplace_back("-");

  const CommandResult result = run_on_host(build);
  if (!result.ok()) {
    throw TestbedError("cannot build the base image:\n" + indent(last_lines(result.err, 15), "  "));
  }
  write_file(folder / "identity", to_hex(random_bytes(16)));
}

}  // namespace

Strings releases() {
  Strings names;
  for (const auto& file : list_folder(data_path("vm-images"))) {
    if (file.extension() == ".yaml") names.push_back(file.stem());
  }
  return names;
}

Recipe load_recipe(const std::string& release) {
  if (release == "unstable") return load_recipe("sid");
  if (!includes(releases(), release)) {
    throw InputError(fmt::format("there is no image recipe for '{}'. Choose from: {}.", release,
                                 join(releases(), ", ")));
  }
  return read_recipe(data_path("vm-images") / (release + ".yaml"));
}

Recipe read_recipe(const fs::path& file) {
  const Yaml yaml = Yaml::load(file);
  yaml.allow_keys({"distribution", "origin", "suite", "components", "keyring", "packages",
                   "sources", "updates", "rdma_modules", "peer_memory"});
  Recipe recipe{yaml["distribution"].text(),
                {.components = yaml["components"].texts(), .keyring = yaml["keyring"].text()},
                yaml["packages"].texts()};
  if (const auto origin = yaml.find("origin")) recipe.source.origin = origin->text();
  if (const auto name = yaml.find("rdma_modules")) recipe.rdma_modules = name->text();
  if (const auto flag = yaml.find("peer_memory")) recipe.has_peer_memory = flag->flag();
  if (const auto suite = yaml.find("suite")) recipe.source.suite = suite->text();
  if (const auto sources = yaml.find("sources")) {
    for (const auto& [source, suite] : sources->entries())
      recipe.suites[source.text()] = suite.text();
  }
  if (const auto updates = yaml.find("updates")) {
    for (const auto& [source, endings] : updates->entries())
      recipe.update_endings[source.text()] = endings.texts();
  }
  return recipe;
}

Suites Recipe::all_suites() const {
  Suites all{suites};
  for (const auto& [name, endings] : update_endings) {
    for (const auto& ending : endings) all.updates[name].push_back(source.suite + "-" + ending);
  }
  return all;
}

Image obtain_image(Cache& cache, Archive& archive, const Recipe& recipe, Progress& progress) {
  Strings wanted = recipe.packages;
  wanted.emplace_back("?essential");
  Image image{.packages = archive.resolve(wanted, false, "")};

  const std::string key = Digest()
                              .field(fingerprint(image.packages))
                              .field(read_file(data_path("vm-images/build-image")))
                              .tree(data_path("vm-images/overlay"))
                              .finish();
  const std::string label = recipe.source.suite + " base image";
  image.folder = cache.obtain("images", key, label, [&](const fs::path& folder) {
    std::uintmax_t bytes = 0;
    for (const auto& package : image.packages) bytes += std::stoull(package.field("Size"));
    progress.say(fmt::format(
        "There is no {} in {} yet. gdrlab downloads {} of Debian's packages for it, and NVIDIA's "
        "driver, some 150 MiB, when a scenario installs that. On 2 cores without KVM the first "
        "verdict takes 5 to 20 minutes, and later ones 1 to 3.",
        label, cache.root().string(), format_size(bytes)));
    const Progress::Task task(progress, "build the " + label);
    build_image(folder, archive, recipe);
  });
  image.identity = read_file(image.folder / "identity");
  image.kernel_release = trim(read_file(image.folder / "kernel"));
  return image;
}

Strings as_private_root() {
  Strings argv{"unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"};
  if (geteuid() != 0) argv.insert(argv.end(), {"--map-auto", "--map-root-user"});
  return argv;
}

}  // namespace gdrlab::vm
