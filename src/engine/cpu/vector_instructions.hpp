#pragma once

namespace carom::cpu {

/// Highway's name for the instructions that the CPU's loops use here: "AVX3" is AVX-512.
const char* vector_instructions();

}  // namespace carom::cpu
