#pragma once

#include <tuple>

// A struct that checkpoints store has a function `sections_of` beside it, with a `Section` for each member.
// The build fails if one is missing. Names, types and default values are part of the format, and may never
// change. io/checkpoint_sections.hpp has the rules.

namespace carom {

template <class Struct, class Value>
using MemberOf = Value Struct::*;

template <class Struct, class Value>
struct Section {
  constexpr Section(const char* its_name, MemberOf<Struct, Value> its_member)
      : name(its_name), member(its_member) {}

  const char* name;
  MemberOf<Struct, Value> member;
};

/// A member whose own sections are stored among those of the struct.
template <class Struct, class Value>
struct Sections {
  constexpr explicit Sections(MemberOf<Struct, Value> its_member) : member(its_member) {}

  MemberOf<Struct, Value> member;
};

}  // namespace carom
