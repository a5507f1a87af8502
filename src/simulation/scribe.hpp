#pragma once

#include <functional>

namespace carom {

/// Does some writing of results in its turn, and waits for it. It throws what the work throws.
///
/// HDF5 serves one thread at a time, and hundreds of a sweep's members may end together. So while any are
/// waiting, one thread works for all, with the library's memory in its caches. Work that `opens` a file comes
/// last, since each open file slows all the others down.
void write_in_turn(const std::function<void()>& work, bool opens);

}  // namespace carom
