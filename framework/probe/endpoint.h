#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "framework/probe/memory.h"

namespace gdrlab::probe {

/// One end of a reliable connection, made with rdma_cm, and the memory that is registered at it.
class Endpoint {
 public:
  /// Registers the memory with the RDMA device that has this IP address. No wait that follows
  /// takes longer than the timeout.
  Endpoint(const std::string& address, Memory& memory, std::chrono::seconds timeout);
  ~Endpoint();

  [[nodiscard]] std::string device() const;

  /// Returns the port.
  std::uint16_t listen();

  /// Opens the memory to the first peer that connects, until that peer disconnects.
  void serve();

  /// Connects to a serving endpoint, writes all of this memory over that one's, and disconnects.
  /// `again` is asked after each write.
  void write_to(const std::string& address, std::uint16_t port, const std::function<bool()>& again);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gdrlab::probe
