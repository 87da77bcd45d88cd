// Three queries over a batch of TPC-H's lineitem table, as plain loops.
#ifndef JITC_BENCH_QUERIES_H_
#define JITC_BENCH_QUERIES_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Dates count days from the first of 1992. A group is a return flag and a line status.
enum { kStartOf1994 = 731, kStartOf1995 = 1096, kLastShipDate = 2436, kGroups = 6, kSums = 6 };

typedef struct lineitems {
  int64_t count;
  const int32_t* ship_date;
  const double* quantity;
  const double* price;
  const double* discount;
  const double* tax;
  const int32_t* group;
} lineitems;

// Q1. For each group: quantity, price, discounted price, charge, discount and count.
void pricing_summary(const lineitems* rows, double sums[kGroups][kSums]);
// Q6.
double forecast_revenue(const lineitems* rows);
// Keeps the prices of the rows with a quantity below 25, about half. Returns their number.
int64_t small_orders(const lineitems* rows, double* prices);

#ifdef __cplusplus
}
#endif

#endif  // JITC_BENCH_QUERIES_H_
