// Micro-kernels: each multiplies a few rows by a few vectors of columns, with all sums in
// registers. They are compiled with the library, so that a program pays nothing to compile them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jitc::cpu {

// How two words, one from each operand, multiply. A word has the size of a sum.
enum class Multiplication : int32_t {
  kF32,
  kF64,
  kI32,
  kI16Pairs,  // Each word holds two neighbours along k; their products add up to an i32.
  // Likewise four, which are signed in the rhs. Not for x86 below AVX-512.
  kUnsignedQuads,
  kSignedQuads,
  // Two bf16, whose products add up to an f32. The first takes subnormals for 0. Only for AVX-512.
  kBf16Pairs,
  kExactBf16Pairs,
};

// An instruction takes the lhs of quads only as unsigned on x86, and only as signed on AArch64. For
// the other kind a tile flips the top bits, which adds to each sum what it gives for a row of
// zeros.
#if defined(__x86_64__)
inline constexpr Multiplication kFlippedQuads = Multiplication::kSignedQuads;
#else
inline constexpr Multiplication kFlippedQuads = Multiplication::kUnsignedQuads;
#endif

inline constexpr int kTileRows = 6;
// A tile takes its steps along k in rounds, each of which also prefetches a few lines.
inline constexpr int kStepsPerRound = 8;
inline constexpr int kPrefetchesPerRound = 2;

// Rows of contiguous vectors, one row for each step along k. Strides are in bytes.
struct Panels {
  std::byte* data;
  int64_t step_stride;
  int64_t panel_stride;
};

// Lines to fetch into the cache, at base + offset. They need not be valid memory.
struct Prefetches {
  uintptr_t base;
  const int64_t* next;
  const int64_t* end;
};

// A row of equal tiles, one for each panel.
struct Strip {
  // The lhs word of row r and step k is at rows[r] + lhs_offsets[k]. That covers any strides, and
  // the windows of a convolution.
  const std::byte* rows[kTileRows];
  const int64_t* lhs_offsets;
  bool has_runs;  // The lhs words of each round are adjacent.
  int64_t depth;
  int64_t panel_count;
  Panels rhs;
  // If it has data, the rhs is packed there as it is read, and nothing is prefetched.
  Panels copy;
  std::byte* sums;
  int64_t sums_stride;
  bool accumulates;
  // A tile takes from one list, the first if any of it is left.
  Prefetches for_next_strip, for_next_block;
};

using TileFunction = void (*)(Strip&);

// As many as leave registers for the operands beside the sums.
constexpr int MaxTileVectors(int vector_registers) { return vector_registers / 8; }

using TileFinder = TileFunction (*)(Multiplication multiplication, int rows, int vectors);

// One for each vector width. The first is for the architecture's baseline, SSE2 or NEON. A kernel
// names the one that it needs, so a program that is compiled ahead links no other.
TileFunction FindTile128(Multiplication multiplication, int rows,
                         int vectors) asm("jitc_tiles_128");
TileFunction FindTileAvx2(Multiplication multiplication, int rows,
                          int vectors) asm("jitc_tiles_avx2");
TileFunction FindTileAvx512(Multiplication multiplication, int rows,
                            int vectors) asm("jitc_tiles_avx512");

// AVX-512's for pairs and quads. They use VNNI and BF16 if the processor has them.
TileFunction FindNarrowTileAvx512(Multiplication multiplication, int rows,
                                  int vectors) asm("jitc_tiles_avx512_narrow");

constexpr std::string_view TileFinderSymbol(int64_t vector_bytes, bool is_narrow = false) {
  if (vector_bytes <= 16) return "jitc_tiles_128";
  if (vector_bytes == 32) return "jitc_tiles_avx2";
  return is_narrow ? "jitc_tiles_avx512_narrow" : "jitc_tiles_avx512";
}

}  // namespace jitc::cpu
