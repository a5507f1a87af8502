#pragma once

#include <cstdio>
#include <map>

#include "sweep/member.hpp"

namespace carom::sweep {

/// A file with a line for each member that has ended. The tasks of a job array all append to it, so each can
/// write the tables without opening results that others are writing. Its locks keep them apart.
class Journal {
 public:
  static constexpr const char* file_name = "sweep.journal";

  /// Throws `InputError` if another process is working on the same share. In a folder that cannot be written,
  /// it opens an existing journal for reading.
  Journal(const std::filesystem::path& folder, const Share& share);
  ~Journal();

  [[nodiscard]] bool read_only() const { return read_only_; }

  void append(const MemberResult& result);
  /// Passes the last result of each file to `use`, while no other process can append or do the same.
  void with_results(const std::function<void(const std::map<std::string, MemberResult>&)>& use);

 private:
  std::filesystem::path path_;
  bool read_only_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace carom::sweep
