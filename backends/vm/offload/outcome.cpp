#include "backends/vm/offload/outcome.h"

#include <fcntl.h>

#include "backends/vm/agent/protocol.h"
#include "backends/vm/guest/archive_writer.h"
#include "backends/vm/guest/unpack.h"

namespace gdrlab::vm {

void Outcome::save(const CommandResult& result, const Replica& replica,
                   const Changes& changes) const {
  write_file(folder_ / "status", std::to_string(result.status));
  write_file(folder_ / "stdout", result.out);
  write_file(folder_ / "stderr", result.err);
  write_file(folder_ / "deleted", pack(changes.deleted));

  ArchiveWriter archive(folder_ / "written.tar.zst", ArchiveWriter::Format::tar_zstd);
  for (const auto& [path, status] : changes.written) {
    const std::string name = path.substr(1);
    if (S_ISDIR(status.st_mode)) {
      archive.add_folder(name, status.st_mode & 07777);
    } else if (S_ISLNK(status.st_mode)) {
      archive.add_link(name, fs::read_symlink(replica.path_of(path)));
    } else {
      archive.add_file(name, replica.path_of(path), status.st_mode & 07777);
    }
  }
  archive.finish();
}

CommandResult Outcome::result() const {
  return {std::stoi(read_file(folder_ / "status")), read_file(folder_ / "stdout"),
          read_file(folder_ / "stderr")};
}

std::string Outcome::deletions() const { return read_file(folder_ / "deleted"); }

void Outcome::copy_archive_to(const fs::path& file) const {
  unpack_zstd(folder_ / "written.tar.zst", open_file(file, O_WRONLY | O_CREAT));
}

}  // namespace gdrlab::vm
