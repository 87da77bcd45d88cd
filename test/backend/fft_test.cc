// Fourier transforms long enough to take several steps.

#include <cmath>

#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum Attr;
using enum DType;

TEST_CASE("Fourier transforms of every radix", "[fft]") {
  const auto [dtype, length] = GENERATE(table<DType, int64_t>(
      {{kC64, 32}, {kC128, 35}, {kC64, 54}, {kC64, 143}, {kC64, 180}, {kC128, 256}, {kC64, 210}}));
  CAPTURE(dtype, length);
  const double error = 12 * (dtype == kC64 ? 0x1p-23 : 0x1p-52);
  Trial t;
  const auto transform = [&, length = length](FftType type, const TensorType& operand,
                                              double size) {
    t.Expect(t.Apply(Op::kFft, {t.Random(operand, {.low = -1, .high = 1})},
                     {{kFftType, type}, {kSizes, Dims{length}}}),
             {.absolute = error * size});
  };
  transform(FftType::kRfft, {RealType(dtype), {3, length}}, std::sqrt(length));
  transform(FftType::kIrfft, {dtype, {3, length / 2 + 1}}, 1 / std::sqrt(length));
  t.Check();
}

TEST_CASE("each step of a Fourier transform is one kernel", "[fft]") {
  const auto [length, steps] =
      GENERATE(table<int64_t, size_t>({{64, 2}, {400, 3}, {512, 2}, {2000, 3}}));
  CAPTURE(length);
  Builder b;
  const Value spectrum = b.Apply(Op::kFft, {b.Parameter(F32({100, length}))},
                                 {{kFftType, FftType::kRfft}, {kSizes, Dims{length}}});
  const auto artifact = Unwrap(TestContext().Compile(Unwrap(b.Finish({spectrum})), "cpu"));
  CHECK(artifact->kernels.size() == steps + 1);
}

TEST_CASE("too long a Fourier transform is refused", "[fft]") {
  const int64_t length = GENERATE(int64_t{1} << 27, int64_t{131} << 15);
  Builder b;
  const Value spectrum = b.Apply(Op::kFft, {b.Parameter({kC64, {length}})},
                                 {{kFftType, FftType::kFft}, {kSizes, Dims{length}}});
  const absl::Status status = TestContext().Compile(Unwrap(b.Finish({spectrum})), "cpu").status();
  CHECK(status.code() == absl::StatusCode::kResourceExhausted);
  CHECK_THAT(std::string(status.message()), Catch::Contains("over the limit"));
}

}  // namespace
}  // namespace jitc
