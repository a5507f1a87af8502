#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace carom {

/// The indices, among `count` frames, that "last", "all", an index or a Python slice picks. Throws
/// `InputError` for any other text, and if it picks none.
std::vector<std::int64_t> choose_frames(const std::string& choice, std::int64_t count);

}  // namespace carom
