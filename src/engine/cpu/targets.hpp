#pragma once

// Highway compiles a file once for each instruction set, and picks the best at run time. Include this before
// any of its headers. The loops serve any set with vectors of a fixed size. These sets are left out:
//
// - those that refine AVX-512 or NEON (a lower bit is a better set), which add nothing that the loops use;
// - SVE and RISC-V's vectors, which cannot be members of a struct. Processors with SVE have NEON too;
// - x86's before AVX2, where the lack of a fused multiply-add dwarfs any gain.
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | (HWY_NEON - (1LL << 15)) | HWY_RVV | HWY_SSE4 | HWY_SSSE3)
