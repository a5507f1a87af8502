#pragma once

#include "sweep/journal.hpp"
#include "sweep/tables.hpp"

namespace carom::sweep {

/// A sweep's output: a result for each member, the journal and the tables.
class Folder {
 public:
  /// Claims a share of the folder. Throws `InputError`, and changes nothing, if what is there stands against
  /// that. `IfExists::overwrite` removes the share's earlier results. A finished share needs no
  /// permission to write, and then nothing is stored.
  Folder(const Plan& plan, const Share& share, std::filesystem::path path, IfExists if_exists);

  void record(const MemberResult& result);
  /// Replaces the tables with those of all members that have ended, in any process.
  Tables write_tables(const Effort& effort);

 private:
  void refuse_other_settings();
  void require_finished(const Share& share, IfExists if_exists);

  const Plan& plan_;
  std::filesystem::path path_;
  Journal journal_;
};

}  // namespace carom::sweep
