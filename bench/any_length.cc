// Times three queries over batches of 1,000 lengths, on one thread, beside gcc's plain loops.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "bench/queries.h"
#include "bench/timing.h"
#include "jitc/jitc.hpp"

namespace {

using namespace jitc::cpp;

constexpr int kLengthCount = 1000;
constexpr int64_t kLongest = 1 << 16;
constexpr int kRounds = 9;

// Drawn as TPC-H's generator draws them.
struct Table {
  Table() {
    std::mt19937 bits(1);  // NOLINT(bugprone-random-generator-seed): every run has the same rows.
    const auto between = [&](int low, int high) {
      return std::uniform_int_distribution(low, high)(bits);
    };
    for (int64_t i = 0; i < kLongest; ++i) {
      constexpr int kToday = 1263;
      ship_date.push_back(between(0, 2405) + between(1, 121));
      quantity.push_back(between(1, 50));
      price.push_back(quantity.back() * between(90'000, 200'000) / 100);
      discount.push_back(between(0, 10) / 100.0);
      tax.push_back(between(0, 8) / 100.0);
      const int flag = ship_date.back() + between(1, 30) <= kToday ? between(0, 1) : 2;
      group.push_back(2 * flag + (ship_date.back() > kToday ? 1 : 0));
    }
  }

  lineitems First(int64_t count) const {
    return {count,           ship_date.data(), quantity.data(), price.data(),
            discount.data(), tax.data(),       group.data()};
  }

  std::vector<int32_t> ship_date, group;
  std::vector<double> quantity, price, discount, tax;
};

struct Query : Graph {
  Value Column(const char* name, jitc_dtype dtype) {
    return Parameter(name, dtype, {JITC_UNKNOWN_DIM});
  }

  const Value ship_date = Column("ship_date", JITC_I32);
  const Value quantity = Column("quantity", JITC_F64);
  const Value price = Column("price", JITC_F64);
  const Value discount = Column("discount", JITC_F64);
  const Value tax = Column("tax", JITC_F64);
  const Value group = Column("group", JITC_I32);
};

Value PricingSummary(Query& q) {
  Graph add;
  const Value left = add.Parameter("", JITC_F64);
  add.Finish({left + add.Parameter("", JITC_F64)});
  const Value groups =
      Select(q.ship_date <= +kLastShipDate, q.group, -1);  // A scatter drops those.
  const Value discounted = q.price * (1 - q.discount);
  const Value zeros = BroadcastInDim(q.Scalar(JITC_F64, 0), {kGroups}, {});
  const Attributes by_group = q.NewAttributes()
                                  .Ints(JITC_ATTR_COLLAPSED_DIMS, {0})
                                  .Ints(JITC_ATTR_INDEX_MAP, {0})
                                  .Int(JITC_ATTR_INDEX_VECTOR_DIM, 1);
  std::vector<Value> sums;
  for (const Value column : {q.quantity, q.price, discounted, discounted * (1 + q.tax), q.discount,
                             FullLike(q.price, 1)}) {
    sums.push_back(Reshape(Scatter({zeros}, {column}, groups, by_group, add)[0], {kGroups, 1}));
  }
  return Concatenate(sums, 1);
}

Value ForecastRevenue(Query& q) {
  const Value is_kept = (q.ship_date >= +kStartOf1994) & (q.ship_date < +kStartOf1995) &
                        (q.discount >= 0.05) & (q.discount <= 0.07) & (q.quantity < 24);
  return Sum(Select(is_kept, q.price * q.discount, 0), {0});
}

Value SmallOrders(Query& q) { return Compress(q.price, q.quantity < 25, 0); }

size_t RoomFor(const lineitems& rows) { return rows.count + int64_t{kGroups} * kSums; }

// Fills `result`, and returns the number of its elements.
using Engine = std::function<int64_t(const lineitems& rows, double* result)>;

Engine EngineOf(const Function& function, size_t rank) {
  return [&function, rank](const lineitems& rows, double* result) {
    const auto column = [&]<typename T>(const T* data) {
      return jitc_view{const_cast<T*>(data),  DTypeOf<T>(), 1, &rows.count, nullptr, nullptr,
                       rows.count * sizeof(T)};
    };
    const jitc_view inputs[] = {column(rows.ship_date), column(rows.quantity), column(rows.price),
                                column(rows.discount),  column(rows.tax),      column(rows.group)};
    const jitc_view output = {
        result, JITC_F64, rank, nullptr, nullptr, nullptr, RoomFor(rows) * sizeof(double)};
    int64_t dims[] = {1, 1};
    Check(jitc_function_run(function.get(), nullptr, inputs, std::size(inputs), &output, 1, nullptr,
                            nullptr, dims, rank));
    return dims[0] * dims[1];
  };
}

bool Agree(const Engine& a, const Engine& b, const lineitems& rows) {
  std::vector<double> first(RoomFor(rows)), second(first);
  first.resize(a(rows, first.data()));
  second.resize(b(rows, second.data()));
  return std::ranges::equal(
      first, second, [](double x, double y) { return std::abs(x - y) <= 1e-11 * std::abs(y); });
}

bool Report(const char* name, Value (*build)(Query&), const Engine& plain, const Table& table,
            const std::vector<int64_t>& lengths) {
  const Context context(ContextOptions().SetCallingThreadOnly().SetCacheDir(""));
  Query query;
  query.Finish({build(query)});
  const Function function(query, Device(context, "cpu"));
  const Engine jitted = EngineOf(function, query.result_types()[0].dims.size());

  std::vector<double> result(RoomFor(table.First(kLongest)));
  const auto milliseconds = [&](const Engine& engine) {
    const double start = now_ns();
    for (const int64_t length : lengths) engine(table.First(length), result.data());
    return (now_ns() - start) / 1e6;
  };
  const double cold = milliseconds(jitted);
  std::array<double, kRounds> ours, theirs;
  for (int round = 0; round < kRounds; ++round) {
    ours[round] = milliseconds(jitted);
    theirs[round] = milliseconds(plain);
  }
  const double warm = median(ours.data(), kRounds), loop = median(theirs.data(), kRounds);
  const auto compiles =
      static_cast<int>(context.CacheStatistic(JITC_CACHE_PROGRAMS, JITC_STAT_MISSES));
  std::printf("| %s | %d | %.1f | %.2f | %.2f | %.2f |\n", name, compiles, cold, warm, loop,
              warm / loop);
  return std::ranges::all_of(
      lengths, [&](int64_t length) { return Agree(jitted, plain, table.First(length)); });
}

}  // namespace

int main(int argc, char** argv) try {
  const int64_t longest =
      argc > 1 ? std::clamp<int64_t>(std::stoll(argv[1]), kLengthCount, kLongest) : 16'000;
  const Table table;
  std::vector<int64_t> lengths;
  lengths.reserve(kLengthCount);
  for (int i = 0; i < kLengthCount; ++i)
    lengths.push_back(1 + i * (longest - 1) / (kLengthCount - 1));
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run has the same order.
  std::ranges::shuffle(lengths, std::mt19937(1));

  std::puts(
      "| Query | Compiles | First pass, ms | Warm, ms | gcc, ms | Ratio "
      "|\n|---|--:|--:|--:|--:|--:|");
  const Engine q1 = [](const lineitems& rows, double* result) {
    pricing_summary(&rows, reinterpret_cast<double (*)[kSums]>(result));
    return int64_t{kGroups} * kSums;
  };
  const Engine q6 = [](const lineitems& rows, double* result) {
    *result = forecast_revenue(&rows);
    return int64_t{1};
  };
  const Engine filter = [](const lineitems& rows, double* result) {
    return small_orders(&rows, result);
  };
  const bool is_right = Report("Q1", PricingSummary, q1, table, lengths) &&
                        Report("Q6", ForecastRevenue, q6, table, lengths) &&
                        Report("Filter", SmallOrders, filter, table, lengths);
  if (!is_right) std::fputs("error: the results differ\n", stderr);
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
