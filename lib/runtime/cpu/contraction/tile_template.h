// The micro-kernels' one definition. Each file that includes it is compiled for another instruction
// set, so nothing here may become a symbol that the linker could share between them.
#pragma once

#include "runtime/cpu/contraction/tile.h"

#if defined(__x86_64__)
#define JITC_VECTOR_OPERAND "+v"
#else
#define JITC_VECTOR_OPERAND "+w"
#endif

namespace jitc::cpu {

// `Isa` is local to its file. It has kVectorBytes and kRegisters, and perhaps AddPairs, AddQuads
// and AddBf16Pairs.
template <typename Isa, typename Word, Multiplication kKind = Multiplication::kF32>
class Tiles {
 public:
  template <int kRows = kTileRows, int kVectors = MaxTileVectors(Isa::kRegisters)>
  static TileFunction Find(int rows, int vectors) {
    if constexpr (kRows > 1) {
      if (rows < kRows) return Find<kRows - 1, kVectors>(rows, vectors);
    }
    if constexpr (kVectors > 1) {
      if (vectors < kVectors) return Find<kRows, kVectors - 1>(rows, vectors);
    }
    return Run<kRows, kVectors>;
  }

 private:
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias.
  typedef Word Vector __attribute__((vector_size(Isa::kVectorBytes)));
  // NOLINTNEXTLINE(modernize-use-using): likewise.
  typedef float Floats __attribute__((vector_size(Isa::kVectorBytes)));
  static constexpr bool kIsPlain = kKind <= Multiplication::kI32;
  static constexpr int64_t kPanelBytes = MaxTileVectors(Isa::kRegisters) * sizeof(Vector);

  template <typename T>
  [[gnu::always_inline]] static T Read(const std::byte* address) {
    T value;
    __builtin_memcpy(&value, address, sizeof(value));
    return value;
  }

  [[gnu::always_inline]] static void Write(std::byte* address, Vector value) {
    __builtin_memcpy(address, &value, sizeof(value));
  }

  [[gnu::always_inline]] static bool IsLeft(const Prefetches& lines) {
    return lines.end - lines.next >= kPrefetchesPerRound;
  }

  [[gnu::always_inline]] static void Deliver(Vector sum, std::byte* address, bool accumulates) {
    if constexpr (kKind >= Multiplication::kBf16Pairs) {
      Write(address, accumulates ? Vector(Floats(sum) + Read<Floats>(address)) : sum);
    } else {
      Write(address, accumulates ? sum + Read<Vector>(address) : sum);
    }
  }

  [[gnu::always_inline]] static void AddProduct(Vector& sum, Vector a, Vector b) {
    if constexpr (kIsPlain) {
      sum += a * b;
    } else if constexpr (kKind == Multiplication::kI16Pairs) {
      Isa::AddPairs(sum, a, b);
    } else if constexpr (kKind == Multiplication::kBf16Pairs) {
      Isa::AddBf16Pairs(sum, a, b);
    } else if constexpr (kKind == Multiplication::kExactBf16Pairs) {
      sum = Vector(Floats(sum) + Floats(a) * Floats(b));
    } else if constexpr (requires { Isa::AddQuads(sum, a, b); }) {
      Isa::AddQuads(sum, a, b);
    } else {
      // NOLINTNEXTLINE(modernize-use-using): as above.
      typedef int16_t Halves __attribute__((vector_size(Isa::kVectorBytes)));
      const auto high = [](Vector x)
                            __attribute__((always_inline)) { return Vector(Halves(x) >> 8); };
      constexpr bool kIsSigned = kFlippedQuads == Multiplication::kUnsignedQuads;
      Isa::AddPairs(sum, kIsSigned ? high(a << 8) : a & 0x00ff00ff, high(b << 8));
      Isa::AddPairs(sum, kIsSigned ? high(a) : a >> 8 & 0x00ff00ff, high(b));
    }
    // Otherwise integer sums are reassociated across steps, and spill.
    asm("" : JITC_VECTOR_OPERAND(sum));
  }

  [[gnu::always_inline]] static Vector Part(Vector words, int pass) {
    if constexpr (kKind == Multiplication::kExactBf16Pairs)
      return pass == 0 ? words & 0xffff0000 : words << 16;
    return words;
  }

  template <bool kCopies = false, int kRows, int kVectors>
  [[gnu::always_inline]] static void Step(const std::byte* const (&rows)[kRows], int64_t offset,
                                          const std::byte* rhs, Vector (&sums)[kRows][kVectors],
                                          std::byte* copy = nullptr) {
    // Exact pairs are widened and multiplied a half at a time.
    constexpr int kPasses = kKind == Multiplication::kExactBf16Pairs ? 2 : 1;
#pragma GCC unroll 2
    for (int pass = 0; pass < kPasses; ++pass) {
      Vector columns[kVectors];
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        columns[v] = Read<Vector>(rhs + v * sizeof(Vector));
        if (kCopies) Write(copy + v * sizeof(Vector), columns[v]);
        columns[v] = Part(columns[v], pass);
      }
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) {
        // Subtracting zero broadcasts, and keeps the sign of a zero.
        Vector row = Part(Read<Word>(rows[r] + offset) - Vector{}, pass);
        if constexpr (kKind == kFlippedQuads) row ^= 0x80808080;
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) AddProduct(sums[r][v], row, columns[v]);
      }
      // Otherwise the words stay in registers between passes, and the sums spill.
      if constexpr (kPasses > 1) {
        asm("" ::: "memory");
      }
    }
  }

  template <int kRows, int kVectors>
  [[gnu::always_inline]] static void Multiply(Strip& strip, int64_t panel,
                                              Vector (&sums)[kRows][kVectors]) {
    const std::byte* rows[kRows];
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) rows[r] = strip.rows[r];
    const int64_t* offsets = strip.lhs_offsets;
    const int64_t* const end = offsets + strip.depth;
    const std::byte* rhs = strip.rhs.data + panel * strip.rhs.panel_stride;
    const int64_t stride = strip.rhs.step_stride;

    const auto rounds = [&](auto step) __attribute__((always_inline)) {
      Prefetches& lines =
          IsLeft(strip.for_next_strip) ? strip.for_next_strip : strip.for_next_block;
      const uintptr_t base = lines.base;
      const int64_t* line = lines.next;
      const int64_t* const last_line = lines.end - (lines.end - line) % kPrefetchesPerRound;
      for (const int64_t* const last = end - strip.depth % kStepsPerRound; offsets != last;
           offsets += kStepsPerRound) {
        if (line != last_line) {
#pragma GCC unroll 8
          for (int i = 0; i < kPrefetchesPerRound; ++i) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            __builtin_prefetch(reinterpret_cast<const void*>(base + *line++), 0, 2);
          }
        }
#pragma GCC unroll 8
        for (int i = 0; i < kStepsPerRound; ++i) step(i);
      }
      lines.next = line;
    };
    if (strip.copy.data != nullptr) {
      std::byte* copy = strip.copy.data + panel * strip.copy.panel_stride;
#pragma GCC unroll 2
      for (; offsets != end; rhs += stride, copy += kPanelBytes)
        Step</*kCopies=*/true>(rows, *offsets++, rhs, sums, copy);
    } else if (strip.has_runs && stride == kPanelBytes) {
      // With constant displacements a step is nothing but loads and multiplications. That matters
      // most when another thread shares the core's decoders.
      rounds([&](int i) __attribute__((always_inline)) {
        Step(rows, offsets[0] + i * int64_t{sizeof(Word)}, rhs, sums);
        rhs += kPanelBytes;
      });
    } else {
      rounds([&](int i) __attribute__((always_inline)) {
        Step(rows, offsets[i], rhs, sums);
        rhs += stride;
      });
    }
#pragma GCC unroll 1
    for (; offsets != end; rhs += stride) Step(rows, *offsets++, rhs, sums);
  }

  // A single round over many panels: the lhs is broadcast once, and the rhs streams past it.
  template <int kRows, int kVectors>
  [[gnu::noinline]] static void RunStreams(const Strip& strip) {
    Vector factors[kRows][kStepsPerRound];
#pragma GCC unroll 64
    for (int i = 0; i < kRows * kStepsPerRound; ++i) {
      const int r = i / kStepsPerRound, k = i % kStepsPerRound;
      factors[r][k] = Read<Word>(strip.rows[r] + strip.lhs_offsets[k]) - Vector{};
    }
    const auto [rhs, stride, panel_stride] = strip.rhs;
    const int64_t sums_stride = strip.sums_stride;
    const bool accumulates = strip.accumulates;
    std::byte* place = strip.sums;
    for (int64_t panel = 0, count = strip.panel_count; panel < count; ++panel) {
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; ++v, place += sizeof(Vector)) {
        Vector sums[kRows] = {};
#pragma GCC unroll 8
        for (int k = 0; k < kStepsPerRound; ++k) {
          const auto column =
              Read<Vector>(rhs + panel * panel_stride + k * stride + v * sizeof(Vector));
#pragma GCC unroll 8
          for (int r = 0; r < kRows; ++r) AddProduct(sums[r], factors[r][k], column);
        }
#pragma GCC unroll 8
        for (int r = 0; r < kRows; ++r) Deliver(sums[r], place + r * sums_stride, accumulates);
      }
    }
  }

  template <int kRows, int kVectors>
  static void Run(Strip& strip) {
    if constexpr (kVectors * sizeof(Vector) == kPanelBytes && kIsPlain) {
      if (strip.depth == kStepsPerRound && strip.panel_count >= kRows &&
          strip.copy.data == nullptr) {
        return RunStreams<kRows, kVectors>(strip);
      }
    }
    for (int64_t panel = 0; panel < strip.panel_count; ++panel) {
      std::byte* const first = strip.sums + panel * kVectors * sizeof(Vector);
      const int64_t stride = strip.sums_stride;
      const bool accumulates = strip.accumulates;
      const auto address = [&](int i) {
        return first + i / kVectors * stride + i % kVectors * sizeof(Vector);
      };
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) __builtin_prefetch(address(r * kVectors));
      Vector sums[kRows][kVectors] = {};
      Multiply(strip, panel, sums);
#pragma GCC unroll 32
      for (int i = 0; i < kRows * kVectors; ++i) {
        Deliver(sums[i / kVectors][i % kVectors], address(i), accumulates);
      }
    }
  }
};

template <typename Isa>
TileFunction FindPlainTile(Multiplication multiplication, int rows, int vectors) {
  if (multiplication == Multiplication::kF32) return Tiles<Isa, float>::Find(rows, vectors);
  if (multiplication == Multiplication::kF64) return Tiles<Isa, double>::Find(rows, vectors);
  return Tiles<Isa, uint32_t>::Find(rows, vectors);
}

template <typename Isa, Multiplication kKind, Multiplication... kOthers>
TileFunction FindNarrowTile(Multiplication multiplication, int rows, int vectors) {
  if constexpr (sizeof...(kOthers) > 0) {
    if (multiplication != kKind)
      return FindNarrowTile<Isa, kOthers...>(multiplication, rows, vectors);
  }
  return Tiles<Isa, uint32_t, kKind>::Find(rows, vectors);
}

template <typename Isa>
TileFunction FindTile(Multiplication multiplication, int rows, int vectors) {
  if (multiplication == Multiplication::kI16Pairs)
    return FindNarrowTile<Isa, Multiplication::kI16Pairs>(multiplication, rows, vectors);
  return FindPlainTile<Isa>(multiplication, rows, vectors);
}

}  // namespace jitc::cpu
