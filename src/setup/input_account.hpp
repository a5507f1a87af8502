#pragma once

#include "formats/account.hpp"
#include "setup/build_system.hpp"

namespace carom {

/// Hands the account of reading a file to the hooks.
inline void tell(const SetupHooks& hooks, const std::string& file, const Account& account) {
  for (const auto& [name, use] : account.columns) hooks.column(file, name, use);
  for (const std::string& note : account.notes) hooks.note(file + ": " + note);
  for (const std::string& warning : account.warnings) hooks.warn(file + ": " + warning);
}

}  // namespace carom
