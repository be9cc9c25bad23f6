// gdrlab-probe: runs on a node and moves GPU or host memory by RDMA. It prints JSON, one object a
// line, and judges nothing: the host chooses the bytes and compares what arrives.

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "framework/probe/call_failed.h"
#include "framework/probe/endpoint.h"

namespace gdrlab::probe {
namespace {

struct Options {
  std::string address;
  std::string memory = "gpu";
  int gpu = 0;
  std::string fill;
  int timeout = 60;
  std::size_t size = 0;
  bool endless = false;
  std::string before;
  std::string after;
  std::string peer;
  std::uint16_t port = 0;
};

void report(const nlohmann::json& object) {
  std::cout << object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << std::endl;
}

std::string load(const std::string& path) {
  constexpr std::size_t largest_message = std::size_t{1} << 30;
  std::ostringstream buffer;
  buffer << std::ifstream(path, std::ios::binary).rdbuf();
  std::string bytes = std::move(buffer).str();
  if (bytes.empty() || bytes.size() > largest_message) {
    throw std::invalid_argument(path + " must be readable, and hold between 1 byte and 1 GiB");
  }
  return bytes;
}

void save(const std::string& path, const std::string& bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

void perform(const std::string& action, const Options& options) {
  std::string contents = load(options.fill);
  if (options.size != 0) contents.resize(options.size);
  const auto memory =
      options.memory == "gpu" ? gpu_memory(contents, options.gpu) : host_memory(contents);
  Endpoint endpoint(options.address, *memory, std::chrono::seconds(options.timeout));

  if (action == "serve") {
    save(options.before, memory->contents());
    report({{"port", endpoint.listen()}});
    endpoint.serve();
    save(options.after, memory->contents());
  } else if (action == "write") {
    endpoint.write_to(options.peer, options.port, [&, written = 0]() mutable {
      if (options.endless && written++ == 0) report({{"under_way", true}});
      return options.endless;
    });
  }
  report({{"ok", true}, {"device", endpoint.device()}, {"bytes", memory->size()}});
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Moves GPU or host memory by RDMA, and reports in JSON.", "gdrlab-probe");
  app.require_subcommand(1);
  auto* registration = app.add_subcommand("register", "Register a buffer, and no more");
  auto* serve = app.add_subcommand("serve", "Print a port, and let one peer write to the buffer");
  auto* write = app.add_subcommand("write", "Write the buffer over a serving peer's");
  for (auto* action : {registration, serve, write}) {
    action->add_option("--address", options.address, "The local RDMA device's IP address")
        ->required();
    action->add_option("--fill", options.fill, "A file with the buffer's contents")->required();
    action->add_option("--memory", options.memory)->check(CLI::IsMember({"gpu", "host"}));
    action->add_option("--gpu", options.gpu, "The CUDA device's ordinal");
    action->add_option("--timeout", options.timeout, "Seconds per wait")
        ->check(CLI::Range(1, 86400));
  }
  registration->add_option("--size", options.size, "Cut or pad the contents to this many bytes");
  serve->add_option("--before", options.before, "Where to save the buffer at the start")
      ->required();
  serve->add_option("--after", options.after, "Where to save it at the end")->required();
  write->add_flag("--endless", options.endless, "Write again and again, until a write fails");
  write->add_option("--peer", options.peer, "The serving peer's IP address")->required();
  write->add_option("--port", options.port, "The port that it printed")->required();

  try {
    app.parse(argc, argv);
    perform(app.get_subcommands().front()->get_name(), options);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const CallFailed& failure) {
    report(
        {{"ok", false}, {"call", failure.call}, {"code", failure.code}, {"error", failure.what()}});
    return 1;
  }
}

}  // namespace
}  // namespace gdrlab::probe

int main(int argc, char** argv) {
  try {
    return gdrlab::probe::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "gdrlab-probe: " << error.what() << '\n';
    return 2;
  }
}
