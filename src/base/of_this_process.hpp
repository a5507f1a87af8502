#pragma once

#include <pthread.h>

namespace carom {

/// The one object of a type that has threads of its own. It is never destroyed, since they may outlast
/// `main`. A forked process has none of them, and so gets a new one.
template <class T>
T& of_this_process() {
  static T* object = [] {
    pthread_atfork(nullptr, nullptr, [] { object = new T; });
    return new T;
  }();
  return *object;
}

}  // namespace carom
