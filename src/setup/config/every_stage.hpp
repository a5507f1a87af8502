#pragma once

#include "setup/config/setting.hpp"

// [every_stage] is merged into each stage's settings before they are read. So the stage's reader alone knows
// the keys, and a value keeps the line at which it was typed.

namespace carom {

/// Throws `InputError` unless it is a table of keys that stages can share.
void check_every_stage(const Setting& shared);

/// A stage's own settings on top of the shared ones, which may be null. Tables are merged key by key, but a
/// schedule is one value. `false` takes a key away.
Setting with_shared_keys(const Setting& stage, const Setting* shared);

/// A warning for each shared value that every one of these stages replaces or takes away.
std::vector<std::string> unused_key_warnings(const Setting& shared, const std::vector<Setting>& stages);

}  // namespace carom
