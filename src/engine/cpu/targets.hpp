#pragma once

// Highway compiles a file once for each instruction set, and picks the best at run time. Include this before
// any of its headers. The loops serve any set with vectors of a fixed size. These sets are left out:
//
// - AVX-512, where eight lanes run no faster than with AVX2, and sixteen run slower;
// - the refinements of NEON, which add nothing that the loops use;
// - SVE and RISC-V's vectors, which cannot be members of a struct. Processors with SVE have NEON too;
// - x86's before AVX2, where the lack of a fused multiply-add dwarfs any gain.
//
// A lower bit stands for a newer set, and Arm's begin at bit 15.
#define HWY_DISABLED_TARGETS ((HWY_AVX2 - 1) | (HWY_NEON - (1LL << 15)) | HWY_RVV | HWY_SSE4 | HWY_SSSE3)
