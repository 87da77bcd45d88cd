// Runs a model that was compiled ahead of time. The program does not need jitc.
#include <stdio.h>

#include "classify.h"

int main(void) {
  const float features[4] = {1, 2, 1, 2};
  float chances[3];
  const char* error = classify(features, chances);
  if (error != NULL) return fprintf(stderr, "%s\n", error), 1;
  printf("%.2f %.2f %.2f\n", chances[0], chances[1], chances[2]);
  return 0;
}
