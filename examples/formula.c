// A small expression engine. It compiles a query that is typed at run time, and runs it over
// batches of any length. The columns x and y may hold nulls, and `key` names a row's group.
//
//     example_formula 'sqrt(x*x + y*y) / 2 where x > 2 and y < 40'
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "check.h"

enum { kGroups = 3, kMaxRows = 5000, kMaxQueryLength = 1000 };

// A column: where `is_valid` is false, its value is null.
typedef struct {
  jitc_value* values;
  jitc_value* is_valid;
} column;

typedef struct {
  const char* text;
  const char* next;
  jitc_graph* graph;
  column x, y;
  jitc_value* everywhere;  // True in every row.
} parser;

static column parse_sum(parser* p);

static void fail(const parser* p, const char* expected) {
  fprintf(stderr, "formula:1:%d: error: expected %s\n", (int)(p->next - p->text) + 1, expected);
  exit(1);
}

static bool accept(parser* p, const char* token) {
  while (isspace((unsigned char)*p->next)) ++p->next;
  if (strncmp(p->next, token, strlen(token)) != 0) return false;
  p->next += strlen(token);
  return true;
}

static jitc_value* both(parser* p, jitc_value* a, jitc_value* b) {
  return jitc_op_binary(p->graph, JITC_OP_AND, a, b);
}

static column unary(parser* p, jitc_unary_op op, column a) {
  return (column){jitc_op_unary(p->graph, op, a.values), a.is_valid};
}

static column binary(parser* p, jitc_binary_op op, column a, column b) {
  return (column){jitc_op_binary(p->graph, op, a.values, b.values),
                  both(p, a.is_valid, b.is_valid)};
}

static column parse_parenthesized(parser* p) {
  const column inner = parse_sum(p);
  if (!accept(p, ")")) fail(p, "')'");
  return inner;
}

static column parse_factor(parser* p) {
  static const struct {
    const char* opening;
    jitc_unary_op op;
  } kFunctions[] = {{"abs(", JITC_OP_ABS}, {"cos(", JITC_OP_COS}, {"exp(", JITC_OP_EXP},
                    {"log(", JITC_OP_LOG}, {"sin(", JITC_OP_SIN}, {"sqrt(", JITC_OP_SQRT}};
  for (size_t i = 0; i < sizeof kFunctions / sizeof *kFunctions; ++i) {
    if (accept(p, kFunctions[i].opening)) return unary(p, kFunctions[i].op, parse_parenthesized(p));
  }
  if (accept(p, "(")) return parse_parenthesized(p);
  if (accept(p, "-")) return unary(p, JITC_OP_NEGATE, parse_factor(p));
  if (accept(p, "x")) return p->x;
  if (accept(p, "y")) return p->y;
  char* end;
  const double number = strtod(p->next, &end);
  if (end == p->next) fail(p, "x, y, a number, a function or '('");
  p->next = end;
  return (column){jitc_op_full_like(p->graph, p->x.values, number), p->everywhere};
}

static column parse_product(parser* p) {
  column value = parse_factor(p);
  while (accept(p, "*") || accept(p, "/")) {
    const jitc_binary_op op = p->next[-1] == '*' ? JITC_OP_MULTIPLY : JITC_OP_DIVIDE;
    value = binary(p, op, value, parse_factor(p));
  }
  return value;
}

static column parse_sum(parser* p) {
  column value = parse_product(p);
  while (accept(p, "+") || accept(p, "-")) {
    const jitc_binary_op op = p->next[-1] == '+' ? JITC_OP_ADD : JITC_OP_SUBTRACT;
    value = binary(p, op, value, parse_product(p));
  }
  return value;
}

// As in SQL, a comparison with a null keeps no row.
static jitc_value* parse_comparison(parser* p) {
  static const struct {
    const char* token;
    jitc_comparison comparison;
  } kComparisons[] = {{"<=", JITC_LE}, {">=", JITC_GE}, {"!=", JITC_NE},
                      {"<", JITC_LT},  {">", JITC_GT},  {"=", JITC_EQ}};
  const column a = parse_sum(p);
  for (size_t i = 0; i < sizeof kComparisons / sizeof *kComparisons; ++i) {
    if (!accept(p, kComparisons[i].token)) continue;
    const column b = parse_sum(p);
    jitc_value* holds = jitc_op_compare(p->graph, kComparisons[i].comparison, a.values, b.values);
    return both(p, holds, both(p, a.is_valid, b.is_valid));
  }
  fail(p, "a comparison");
  return NULL;
}

static jitc_value* add_column(jitc_graph* g, const char* name, jitc_dtype dtype) {
  const int64_t any_length = JITC_UNKNOWN_DIM;
  jitc_value* values = jitc_graph_add_parameter(g, name, dtype, &any_length, 1);
  jitc_graph_name_dimension(g, values, 0, "rows");
  return values;
}

// The sum of each group's values. A scatter drops the rows whose key is out of range.
static jitc_value* group_sums(jitc_graph* g, jitc_value* values, jitc_value* keys) {
  jitc_graph* add = jitc_graph_create("add");
  jitc_value* left = jitc_graph_add_parameter(add, "left", JITC_F64, NULL, 0);
  jitc_value* sum = jitc_op_binary(add, JITC_OP_ADD, left,
                                   jitc_graph_add_parameter(add, "right", JITC_F64, NULL, 0));
  check(jitc_graph_finish(add, &sum, 1));

  const int64_t axis = 0, groups = kGroups;
  jitc_attributes* by_key = jitc_graph_add_attributes(g);
  jitc_attributes_set_ints(by_key, JITC_ATTR_COLLAPSED_DIMS, &axis, 1);
  jitc_attributes_set_ints(by_key, JITC_ATTR_INDEX_MAP, &axis, 1);
  jitc_attributes_set_int(by_key, JITC_ATTR_INDEX_VECTOR_DIM, 1);
  const double zeros[kGroups] = {0};
  jitc_value* sums = jitc_op_constant(g, JITC_F64, &groups, 1, zeros, sizeof zeros);
  jitc_op_scatter(g, &sums, &values, 1, keys, by_key, add, &sums);
  jitc_graph_release(add);
  return sums;
}

// Its results are the values in the rows that pass, whether each is valid, and each group's sum.
static jitc_graph* parse_query(const char* text) {
  jitc_graph* g = jitc_graph_create("query");
  parser p = {.text = text, .next = text, .graph = g};
  if (strlen(text) > kMaxQueryLength) fail(&p, "at most 1000 characters");
  p.x.values = add_column(g, "x", JITC_F64);
  p.x.is_valid = add_column(g, "has_x", JITC_BOOL);
  p.y.values = add_column(g, "y", JITC_F64);
  p.y.is_valid = add_column(g, "has_y", JITC_BOOL);
  jitc_value* keys = add_column(g, "key", JITC_I32);
  p.everywhere = jitc_op_full_like(g, p.x.is_valid, 1);

  const column value = parse_sum(&p);
  jitc_value* passes = p.everywhere;
  for (const char* word = "where"; accept(&p, word); word = "and")
    passes = both(&p, passes, parse_comparison(&p));
  if (*p.next != '\0') fail(&p, "an operator");

  keys =
      jitc_op_select(g, both(&p, passes, value.is_valid), keys, jitc_op_scalar_like(g, keys, -1));
  jitc_value* results[] = {jitc_op_compress(g, value.values, passes, 0),
                           jitc_op_compress(g, value.is_valid, passes, 0),
                           group_sums(g, value.values, keys)};
  check(jitc_graph_finish(g, results, 3));
  return g;
}

typedef struct {
  int64_t rows;
  double x[kMaxRows], y[kMaxRows];
  bool has_x[kMaxRows], has_y[kMaxRows];
  int32_t key[kMaxRows];
} batch;

typedef struct {
  int64_t rows;
  double values[kMaxRows];
  bool is_valid[kMaxRows];
  double sums[kGroups];
} answer;

static void run(const jitc_function* query, batch* in, answer* out) {
  const jitc_view inputs[] = {{in->x, JITC_F64, 1, &in->rows, .size = sizeof in->x},
                              {in->has_x, JITC_BOOL, 1, &in->rows, .size = sizeof in->has_x},
                              {in->y, JITC_F64, 1, &in->rows, .size = sizeof in->y},
                              {in->has_y, JITC_BOOL, 1, &in->rows, .size = sizeof in->has_y},
                              {in->key, JITC_I32, 1, &in->rows, .size = sizeof in->key}};
  // A filter's result needs room for every row.
  const jitc_view outputs[] = {{out->values, JITC_F64, 1, .size = sizeof out->values},
                               {out->is_valid, JITC_BOOL, 1, .size = sizeof out->is_valid},
                               {out->sums, JITC_F64, 1, .size = sizeof out->sums}};
  int64_t dims[3];
  check(jitc_function_run(query, NULL, inputs, 5, outputs, 3, NULL, NULL, dims, 3));
  out->rows = dims[0];
}

// The default query, by hand.
static bool is_right(const batch* in, const answer* out) {
  double sums[kGroups] = {0};
  int64_t kept = 0;
  for (int64_t i = 0; i < in->rows; ++i) {
    if (!in->has_x[i] || in->x[i] <= 2) continue;
    const double value = hypot(in->x[i], in->y[i]) / 2;
    if (kept == out->rows || out->is_valid[kept] != in->has_y[i] || out->values[kept] != value)
      return false;
    ++kept;
    if (in->has_y[i]) sums[in->key[i]] += value;
  }
  for (int group = 0; group < kGroups; ++group) {
    if (sums[group] != out->sums[group]) return false;
  }
  return kept == out->rows;
}

int main(int argc, char** argv) {
  const char* text = argc > 1 ? argv[1] : "sqrt(x*x + y*y) / 2 where x > 2";
  jitc_graph* graph = parse_query(text);
  jitc_device* device = open_cpu();
  jitc_function* query;
  check(jitc_function_create(graph, device, NULL, &query));

  static batch in;
  static answer out;
  for (int i = 0; i < kMaxRows; ++i) {
    in.x[i] = 3 * (i % 11);
    in.y[i] = 4 * (i % 11);
    in.has_x[i] = i % 7 != 4;
    in.has_y[i] = i % 5 != 2;
    in.key[i] = i % kGroups;
  }
  bool wrong = false;
  printf("%s\n", text);
  for (in.rows = 0; in.rows <= kMaxRows; in.rows = 3 * in.rows + 6) {
    run(query, &in, &out);
    printf("%4d of %4d rows:", (int)out.rows, (int)in.rows);
    for (int64_t i = 0; i < out.rows && i < 4; ++i) {
      out.is_valid[i] ? printf(" %g", out.values[i]) : printf(" null");
    }
    printf("%s  sums by key: %g %g %g\n", out.rows > 4 ? " ..." : "", out.sums[0], out.sums[1],
           out.sums[2]);
    if (argc == 1) wrong |= !is_right(&in, &out);
  }

  jitc_function_release(query);
  jitc_device_release(device);
  jitc_graph_release(graph);
  return wrong;
}
