#pragma once

namespace carom::cpu {

/// Highway's name for the instructions that the CPU's loops use here, such as "AVX2" or "NEON".
const char* vector_instructions();

}  // namespace carom::cpu
