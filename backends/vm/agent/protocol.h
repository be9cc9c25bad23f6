#pragma once

// What the host, the agent in the guest and the offload shim say to each other. All are built
// together for one architecture, so there is no versioning and no byte order.

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gdrlab::vm {

constexpr auto port_name = "org.gdrlab.agent";
constexpr auto offload_socket = "/run/gdrlab-offload";
constexpr auto real_tools_folder = "/usr/lib/gdrlab/real";
constexpr auto shell_folder = "/usr/lib/gdrlab/shell";  ///< Its bin/ is on a user's PATH.
constexpr auto host_tool = "gdrlab";  ///< The shim's name for the commands of a user's shell.

enum class Message : std::uint32_t {
  // From the host. `freeze`, `thaw` and `refresh` are answered with `exit` and an errno value.
  start,           ///< Fields: the environment's entries, an empty one, then the arguments.
  start_terminal,  ///< The same, on a pseudo-terminal.
  input,           ///< For the job's standard input. An empty one closes it.
  resize,          ///< A struct winsize.
  kill,
  ping,
  freeze,  ///< Flush the root file system to disk, and block writes until `thaw`.
  thaw,
  refresh,  ///< Fields: the time in nanoseconds, and fresh entropy.

  // From the agent.
  hello,    ///< The boot id. Sent at start-up, and in answer to `ping`.
  offload,  ///< An OffloadRequest. The host answers as the job would have, or with `decline`.

  // From whichever side runs the job.
  out,
  err,
  exit,  ///< The status, in decimal.
  decline,
};

/// The host numbers its jobs from 1, and the agent its offload requests from here.
constexpr std::uint32_t first_offload_job = 1U << 31;

/// A payload of this size, with its header, crosses virtio-serial as one buffer.
constexpr std::size_t chunk_size = 32000;

struct Frame {
  Message type;
  std::uint32_t job = 0;
  std::string payload;
};

struct FrameHeader {
  static constexpr std::string_view magic = "\xc7GDRLAB\n";
  static constexpr std::uint32_t longest_payload = 1 << 20;
  Message type;
  std::uint32_t job;
  std::uint32_t length;
};

inline std::string encode(const Frame& frame) {
  const FrameHeader header{frame.type, frame.job, static_cast<std::uint32_t>(frame.payload.size())};
  return std::string(FrameHeader::magic)
      .append(reinterpret_cast<const char*>(&header), sizeof(header))
      .append(frame.payload);
}

/// Cuts a stream into frames. It skips stray bytes, such as the partial frame that a reboot leaves.
class FrameDecoder {
 public:
  void feed(std::string_view bytes) { buffer_ += bytes; }

  std::optional<Frame> next() {
    constexpr std::size_t magic_size = FrameHeader::magic.size();
    constexpr std::size_t head = magic_size + sizeof(FrameHeader);
    while (buffer_.size() >= head) {
      const std::size_t start = buffer_.find(FrameHeader::magic);
      if (start != 0) {
        buffer_.erase(0, start == std::string::npos ? buffer_.size() - magic_size : start);
        continue;
      }
      FrameHeader header{};
      std::memcpy(&header, buffer_.data() + magic_size, sizeof(header));
      if (header.length > FrameHeader::longest_payload || header.type > Message::decline) {
        buffer_.erase(0, 1);
        continue;
      }
      if (buffer_.size() < head + header.length) break;
      Frame frame{header.type, header.job, buffer_.substr(head, header.length)};
      buffer_.erase(0, head + header.length);
      return frame;
    }
    return std::nullopt;
  }

 private:
  std::string buffer_;
};

using Fields = std::vector<std::string>;

/// Ends each field with a NUL, so a field must not contain one.
inline std::string pack(const Fields& fields) {
  std::string payload;
  for (const auto& field : fields) payload.append(field).push_back('\0');
  return payload;
}

inline Fields unpack(std::string_view payload) {
  Fields fields;
  for (std::size_t end = 0; (end = payload.find('\0')) != std::string_view::npos;) {
    fields.emplace_back(payload.substr(0, end));
    payload.remove_prefix(end + 1);
  }
  return fields;
}

}  // namespace gdrlab::vm
