#pragma once

// What an action's header names. The engines include those headers, and should not have to read more.

#include <cstdint>

#include "base/sections.hpp"

namespace carom {

class Action;
template <class Struct>
class KeyTable;
struct StageConfig;
class Value;

}  // namespace carom
