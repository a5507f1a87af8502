#pragma once

#include <array>
#include <exception>
#include <map>
#include <vector>

#include "io/disk_file.hpp"

namespace carom {

/// A file that changes atomically from one commit to the next, however its writer ends.
///
/// Writes past the committed end need no journal, since nothing committed refers to them. Writes over
/// committed bytes wait in memory. A commit reserves the room for those, appends them as a checksummed
/// journal, copies them into place and cuts the journal off again; whoever opens the file and finds a whole
/// journal replays it.
class JournaledFile {
 public:
  enum class Access { read, write, create };

  /// Throws `InputError` if the file cannot be opened, or is to be written and is locked.
  JournaledFile(const std::filesystem::path& path, Access access);
  /// Removes a file that it created and never committed.
  ~JournaledFile();

  [[nodiscard]] const std::filesystem::path& path() const { return disk_.path(); }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// When it had last been written to, as of its opening.
  [[nodiscard]] std::chrono::nanoseconds modified() const { return modified_; }
  /// Whether nothing has ever been committed.
  [[nodiscard]] bool blank() const { return size_ == 0; }
  /// For a reader: whether a commit was cut short. Other programs then see a torn file until a writer opens
  /// it.
  [[nodiscard]] bool torn() const { return !held_.empty(); }
  /// For a reader: whether the file has been written to since it was opened.
  [[nodiscard]] bool changed() const;

  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Seems to succeed even on a full disk, because HDF5 cannot close a file after a failed write. The failure
  /// is kept for `check`, and nothing more reaches the disk.
  void write(std::uint64_t offset, Bytes bytes);
  void resize(std::uint64_t size) { size_ = size; }
  /// Throws the first failure of a write, if there was one.
  void check() const;

  /// Empties the file at once.
  void clear();
  /// With `durable`, the commit also survives a loss of power.
  void commit(bool durable);
  /// A commit would change the file under the readers' eyes, so one that can wait should ask first.
  [[nodiscard]] bool has_readers();

 private:
  static constexpr std::uint64_t page_size = 4096;
  /// HDF5 makes dozens of small writes, while no other file can be written. So the first so many bytes past
  /// the committed end are gathered, and go to the disk as one at the commit.
  static constexpr std::uint64_t most_gathered = 1 << 18;
  using Page = std::array<std::byte, page_size>;

  [[nodiscard]] std::uint64_t committed_pages_end() const;
  void hold(std::uint64_t offset, Bytes bytes);
  void gather(std::uint64_t offset, Bytes bytes);
  void load_journal();
  void write_journal();
  void apply(bool durable);

  DiskFile disk_;
  const Access access_;
  std::chrono::nanoseconds modified_{};
  std::uint64_t size_ = 0;
  std::uint64_t committed_size_ = 0;
  /// By offset.
  std::map<std::uint64_t, Page> held_;
  /// From `committed_pages_end` on.
  std::vector<std::byte> gathered_;
  /// Set while all that lies past the committed end may be dropped.
  bool has_loose_tail_ = false;
  std::exception_ptr failure_;
};

}  // namespace carom
