#pragma once

#include "formats/account.hpp"
#include "setup/build_system.hpp"

namespace carom {

/// Hands the account of reading a file to the hooks that are set.
inline void tell(const SetupHooks& hooks, const std::string& file, const Account& account) {
  for (const auto& [name, use] : account.columns) {
    if (hooks.column) hooks.column(file, name, use);
  }
  for (const std::string& note : account.notes) {
    if (hooks.note) hooks.note(file + ": " + note);
  }
  for (const std::string& warning : account.warnings) {
    if (hooks.warn) hooks.warn(file + ": " + warning);
  }
}

}  // namespace carom
