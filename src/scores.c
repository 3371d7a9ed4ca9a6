#include "scores.h"

#include "cells.h"
#include "wide.h"

enum { LANES = 8, SHIFTS = 6 }; /* so many sums stay in registers and share each weight */
_Static_assert(CHANNELS % LANES == 0, "a cell is a whole number of vectors");

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(1), may_alias));
#define LANES_AT(floats) (*(const Lanes *)(floats))

/* The scores of `count` shifts side by side. */
static inline void score_shifts(const float *cells, int width, const float *weights, int rows,
                                int columns, int count, float *scores) {
  Lanes sums[SHIFTS] = {0};
  for (int row = 0; row < rows; row++, cells += width * CHANNELS, weights += columns * CHANNELS)
    for (int i = 0; i < columns * CHANNELS; i += LANES)
      for (int shift = 0; shift < count; shift++)
        sums[shift] += LANES_AT(weights + i) * LANES_AT(cells + i + shift * CHANNELS);
  for (int shift = 0; shift < count; shift++) {
    scores[shift] = 0;
    for (int lane = 0; lane < LANES; lane++) scores[shift] += sums[shift][lane];
  }
}

WIDE("fma")
void correlate(const float *cells, int height, int width, const float *weights, int rows,
               int columns, float *scores) {
  const int across = width - columns + 1;
  for (int top = 0; top + rows <= height; top++, cells += width * CHANNELS, scores += across)
    if (across < SHIFTS)
      score_shifts(cells, width, weights, rows, columns, across, scores);
    else
      for (int next = 0; next < across; next += SHIFTS) {
        const int left = next + SHIFTS <= across ? next : across - SHIFTS; /* the last overlaps */
        score_shifts(cells + left * CHANNELS, width, weights, rows, columns, SHIFTS, scores + left);
      }
}

int is_peak(const float *scores, int height, int width, int row, int column, int apart) {
  for (int y = row > apart ? row - apart : 0; y <= row + apart && y < height; y++)
    for (int x = column > apart ? column - apart : 0; x <= column + apart && x < width; x++)
      if (scores[y * width + x] > scores[row * width + column]) return 0;
  return 1;
}
