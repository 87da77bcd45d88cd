#include "bench/queries.h"

#include <string.h>

void pricing_summary(const lineitems* rows, double sums[kGroups][kSums]) {
  double totals[kGroups][kSums] = {{0}};
  for (int64_t i = 0; i < rows->count; ++i) {
    if (rows->ship_date[i] > kLastShipDate) continue;
    const double discounted = rows->price[i] * (1 - rows->discount[i]);
    double* total = totals[rows->group[i]];
    total[0] += rows->quantity[i];
    total[1] += rows->price[i];
    total[2] += discounted;
    total[3] += discounted * (1 + rows->tax[i]);
    total[4] += rows->discount[i];
    total[5] += 1;
  }
  memcpy(sums, totals, sizeof totals);
}

// These two have no branch on data, which makes them several times faster.
double forecast_revenue(const lineitems* rows) {
  double revenue = 0;
  for (int64_t i = 0; i < rows->count; ++i) {
    const int is_kept = (rows->ship_date[i] >= kStartOf1994) & (rows->ship_date[i] < kStartOf1995) &
                        (rows->discount[i] >= 0.05) & (rows->discount[i] <= 0.07) &
                        (rows->quantity[i] < 24);
    revenue += is_kept * rows->price[i] * rows->discount[i];
  }
  return revenue;
}

int64_t small_orders(const lineitems* rows, double* prices) {
  const lineitems own = *rows;
  int64_t kept = 0;
  for (int64_t i = 0; i < own.count; ++i) {
    prices[kept] = own.price[i];
    kept += own.quantity[i] < 25;
  }
  return kept;
}
