#pragma once

#include <fmt/format.h>

#include "carom/errors.hpp"

namespace carom {

/// Throws `InputError` with "WHERE: CAUSE".
template <class... Args>
[[noreturn]] void refuse(const std::string& where, fmt::format_string<Args...> cause, Args&&... args) {
  throw InputError(where + ": " + fmt::format(cause, std::forward<Args>(args)...));
}

}  // namespace carom
