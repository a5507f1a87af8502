#pragma once

#include <cstddef>

namespace carom {

/// Stands for a member of any type.
struct AnyMember {
  template <class T>
  operator T() const;
};

/// Of a plain struct: the most values that its braces take. With it, a list of the struct's members can
/// refuse to compile when it lacks one.
template <class Struct, class... Counted>
constexpr std::size_t member_count() {
  if constexpr (requires { Struct{Counted{}..., AnyMember{}}; }) {
    return member_count<Struct, Counted..., AnyMember>();
  } else {
    return sizeof...(Counted);
  }
}

}  // namespace carom
