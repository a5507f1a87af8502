#pragma once

#include "sweep/plan.hpp"

namespace carom::sweep {

enum class Status { pending, finished, stopped, failed };

/// How a member's run ended. It passes between ranks, and into the journal, as one line of text.
struct MemberResult {
  std::string file;
  std::string fingerprint;
  Status status = Status::pending;
  /// As JSON, unless the member failed.
  std::string summary;
  std::string error;
  /// Those computed this time, and not taken over from an earlier run.
  std::int64_t new_collisions = 0;

  [[nodiscard]] std::string encode() const;
  /// Empty for a line that a kill cut short.
  static std::optional<MemberResult> decode(const std::string& line);
};

const char* name_of(Status status);

/// Runs or continues a member in `folder`. A failure is a result too.
MemberResult run_member(const Plan& plan, const Member& member, const std::filesystem::path& folder,
                        RunOptions options);

}  // namespace carom::sweep
