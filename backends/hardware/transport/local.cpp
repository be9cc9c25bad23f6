#include "backends/hardware/transport/transport.h"

namespace gdrlab::hardware {
namespace {

class LocalTransport : public Transport {
 public:
  Strings reach(const Strings& argv, Streams /*streams*/) override { return argv; }
};

}  // namespace

std::unique_ptr<Transport> local_transport() { return std::make_unique<LocalTransport>(); }

}  // namespace gdrlab::hardware
