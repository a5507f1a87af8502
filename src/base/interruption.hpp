#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace carom {

/// While one exists, long loops on its thread call `check` now and then, which throws to end them. Outside
/// such a scope the same loops run to their end.
class Interruptible {
 public:
  /// `check` must outlive this. If it is empty, that of an enclosing scope stays in force.
  explicit Interruptible(const std::function<void()>& check) : outer_(current()) {
    if (check) current() = &check;
  }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible() { current() = outer_; }

  static void check() {
    if (current() != nullptr) (*current())();
  }

 private:
  static const std::function<void()>*& current() {
    static thread_local const std::function<void()>* innermost = nullptr;
    return innermost;
  }

  const std::function<void()>* outer_;
};

/// A place where work may be given up, by an exception. Given a loop's counter, it acts once in 65,536 turns.
/// Not for use inside an OpenMP region, which no exception may leave.
inline void allow_interruption(std::size_t turn = 0) {
  if (turn % 65'536 == 0) Interruptible::check();
}

/// A filled vector. Touching gigabytes of new memory takes seconds too.
template <class T>
std::vector<T> interruptible_copies(std::size_t count, const T& value) {
  std::vector<T> values;
  values.reserve(count);
  while (values.size() < count) {
    allow_interruption();
    values.resize(std::min(count, values.size() + (1 << 20)), value);
  }
  return values;
}

}  // namespace carom
