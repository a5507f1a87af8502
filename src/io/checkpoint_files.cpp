#include <fcntl.h>

#include "carom/errors.hpp"
#include "io/checkpoint.hpp"

namespace carom {

namespace fs = std::filesystem;

CheckpointFiles::CheckpointFiles(const fs::path& result)
    : latest(result.string() + ".checkpoint"),
      previous(latest.string() + ".previous"),
      partial(latest.string() + ".partial") {}

void CheckpointFiles::write(const Checkpoint& checkpoint, bool durable) const {
  try {
    DiskFile file(partial, O_WRONLY | O_CREAT | O_TRUNC);
    std::uint64_t offset = 0;
    // Most pieces are a few bytes, and a write costs far more than that on a cluster's file system.
    std::vector<std::byte> gathered;
    const auto write_through = [&](Bytes last) {
      for (const Bytes bytes : {Bytes(gathered), last}) {
        file.write(offset, bytes);
        offset += bytes.size();
      }
      gathered.clear();
    };
    encode_checkpoint(checkpoint, [&](Bytes bytes) {
      if (gathered.size() + bytes.size() > 1 << 16) return write_through(bytes);
      gathered.insert(gathered.end(), bytes.begin(), bytes.end());
    });
    write_through({});
    if (durable) file.sync();
  } catch (const RunError&) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
  try {
    if (fs::exists(latest)) fs::rename(latest, previous);
    fs::rename(partial, latest);
  } catch (const fs::filesystem_error& error) {
    throw RunError("cannot write " + latest.string() + ": " + error.code().message());
  }
  if (durable) DiskFile(fs::absolute(latest).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void CheckpointFiles::remove() const {
  for (const fs::path& path : {partial, previous, latest}) fs::remove(path);
}

Checkpoint read_checkpoint(const fs::path& path) {
  std::vector<std::byte> bytes;
  try {
    const DiskFile file(path, O_RDONLY);
    bytes.resize(file.size());
    file.read(0, bytes);
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
  return decode_checkpoint(bytes, path.string());
}

}  // namespace carom
