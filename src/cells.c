/* Plain C, in loops that compilers vectorise for any processor. */
#include "cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wide.h"

#define GAMMA 0.6f       /* brings out edges in dark clothes and in shade */
#define NOISE_FLOOR 1.5f /* grey levels: weaker gradients are not normalised up */
#define UNSIGNED_GAIN 1.3f
#define CLIP 0.4f
/* A little over a typical cell's responses. They are taken off, so that clutter scores zero. */
#define SIGNED_CENTRE 0.169f
#define UNSIGNED_CENTRE 0.325f
#define GRADIENT_GAIN 1.3f
#define GATE_FLOOR 0.5f /* gradients in the background's colours are muted to this */
#define GATE_SLOPE 0.7f
#define PALETTE_GAIN 0.7f
#define PALETTE_WIDTH 20.0f

static const float COLOUR_GAIN[4] = {0.25f / 128, 1.2f / 40, 1.2f / 40, 0.8f};
static const float DETAIL_GAIN[4] = {0.27f, 0.1f, 0.1f, 0.2f};
static const float DETAIL_FLOOR[4] = {16, 4, 4, 8};

/* Neighbours share their gradients and palette, so that a bending target still matches. */
static const float SHARING[3] = {0.15f, 0.7f, 0.15f};
static const float MEAN_OF_3[3] = {1.f / 3, 1.f / 3, 1.f / 3};
static const float MEAN_OF_5[5] = {0.2f, 0.2f, 0.2f, 0.2f, 0.2f};

enum { SHARED = AT_COLOUR, MAX_REACH = 2 };

static float gamma_of[256];

void prepare_cells(void) {
  for (int level = 0; level < 256; level++) gamma_of[level] = 255 * powf(level / 255.f, GAMMA);
}

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }
static inline int clamped(int index, int count) {
  return index < 0 ? 0 : index < count ? index : count - 1;
}

/* Filters rows × columns × depth down and across. The rim is repeated. line is scratch. */
static inline void smooth(const float *restrict in, float *restrict out, int rows, int columns,
                          int depth, const float *taps, int reach, float *restrict line) {
  const int length = columns * depth;
  float *middle = line + reach * depth;
  for (int row = 0; row < rows; row++, out += length) {
    const float *near[2 * MAX_REACH + 1];
    for (int t = 0; t <= 2 * reach; t++) near[t] = in + clamped(row + t - reach, rows) * length;
    for (int i = 0; i < length; i++) {
      float sum = taps[0] * near[0][i];
      for (int t = 1; t <= 2 * reach; t++) sum += taps[t] * near[t][i];
      middle[i] = sum;
    }
    for (int t = 0; t < reach; t++) {
      memcpy(line + t * depth, middle, depth * sizeof(float));
      memcpy(middle + length + t * depth, middle + length - depth, depth * sizeof(float));
    }
    for (int i = 0; i < length; i++) {
      float sum = taps[0] * line[i];
      for (int t = 1; t <= 2 * reach; t++) sum += taps[t] * line[i + t * depth];
      out[i] = sum;
    }
  }
}

/* Each cell's mean Y, Cr, Cb and likelihood, about zero; and each pixel's grey. */
static void read_pixels(const uint8_t *window, int rows, int columns, const float *table,
                        float *restrict colour, float *restrict grey) {
  enum { WIDTH = 256 / COLOUR_BINS };
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++, colour += 4) {
      int blue = 0, green = 0, red = 0;
      float likelihood = 0;
      for (int y = 0; y < CELL; y++)
        for (int x = 0; x < CELL; x++) {
          const int at = (row * CELL + y) * columns * CELL + column * CELL + x;
          const int b = window[3 * at], g = window[3 * at + 1], r = window[3 * at + 2];
          blue += b, green += g, red += r;
          likelihood += table[(b / WIDTH * COLOUR_BINS + g / WIDTH) * COLOUR_BINS + r / WIDTH];
          grey[at] = gamma_of[(29 * b + 150 * g + 77 * r + 128) >> 8];
        }
      const float luma = 0.114f * blue + 0.587f * green + 0.299f * red, share = 1.f / (CELL * CELL);
      colour[0] = share * luma - 128;
      colour[1] = share * 0.713f * (red - luma);
      colour[2] = share * 0.564f * (blue - luma);
      colour[3] = share * likelihood - 0.5f;
    }
}

/* atan2 in bins, from 0 to SIGNED, to within a hundredth of one. */
static inline float orientation(float across, float down) {
  const float x = fabsf(across), y = fabsf(down);
  const float slope = lesser(x, y) / greater(greater(x, y), 1e-6f);
  float turns = slope * (0.125f + 0.04345f * (1 - slope));
  turns = y > x ? 0.25f - turns : turns;
  turns = across < 0 ? 0.5f - turns : turns;
  return SIGNED * (down < 0 ? 1 - turns : turns);
}

/* Each pixel's gradient is split between its cell's two nearest bins. The rim has none. */
static void bin_gradients(const float *grey, int rows, int columns, float *restrict bins,
                          float *restrict line) {
  const int width = columns * CELL;
  float *restrict angle = line, *restrict strength = line + width;
  memset(bins, 0, sizeof(float) * rows * columns * SIGNED);
  for (int y = 1; y < rows * CELL - 1; y++) {
    const float *here = grey + y * width;
    for (int x = 1; x < width - 1; x++) {
      const float across = here[x + 1] - here[x - 1], down = here[x + width] - here[x - width];
      angle[x] = orientation(across, down);
      strength[x] = sqrtf(across * across + down * down) * (1.f / (CELL * CELL));
    }
    for (int x = 1; x < width - 1; x++) {
      float *cell = bins + (y / CELL * columns + x / CELL) * SIGNED;
      const int low = (int)lesser(angle[x], SIGNED - 1);
      const float upper = strength[x] * (angle[x] - low);
      cell[low] += strength[x] - upper;
      cell[low == SIGNED - 1 ? 0 : low + 1] += upper;
    }
  }
}

static void gradient_energy(const float *bins, int cells, float *restrict energy) {
  for (int cell = 0; cell < cells; cell++, bins += SIGNED) {
    energy[cell] = 0;
    for (int k = 0; k < UNSIGNED; k++)
      energy[cell] += (bins[k] + bins[k + UNSIGNED]) * (bins[k] + bins[k + UNSIGNED]);
  }
}

static void normalise_gradients(const float *bins, const float *energy, int cells,
                                float *restrict shared) {
  for (int cell = 0; cell < cells; cell++, bins += SIGNED, shared += SHARED) {
    const float scale = 1 / sqrtf(energy[cell] + NOISE_FLOOR * NOISE_FLOOR);
    for (int k = 0; k < SIGNED; k++)
      shared[AT_SIGNED + k] = lesser(scale * bins[k], CLIP) - SIGNED_CENTRE;
    for (int k = 0; k < UNSIGNED; k++)
      shared[AT_UNSIGNED + k] =
          lesser(UNSIGNED_GAIN * scale * (bins[k] + bins[k + UNSIGNED]), CLIP) - UNSIGNED_CENTRE;
  }
}

/* Nearness to each colour: (1 − d²/16w²)⁸, a bell like exp(−d²/2w²) at less cost. */
static void match_palette(const float *colour, const float *palette, int cells,
                          float *restrict shared) {
  for (int cell = 0; cell < cells; cell++, colour += 4, shared += SHARED)
    for (int k = 0; k < PALETTE; k++) {
      const float y = PALETTE_LUMA * colour[0] - palette[3 * k];
      const float r = colour[1] - palette[3 * k + 1], b = colour[2] - palette[3 * k + 2];
      const float squared = (y * y + r * r + b * b) * (1 / (16 * PALETTE_WIDTH * PALETTE_WIDTH));
      float bell = greater(1 - squared, 0.1f); /* not lower: denormal floats are slow */
      bell *= bell, bell *= bell, bell *= bell;
      shared[AT_PALETTE + k] = PALETTE_GAIN * bell;
    }
}

/* detail comes as the neighbours' mean colour, and leaves as the cell's difference from it. Its
 * fourth value is the grain: whether luma changes more across or down, from cell to cell. */
static void find_detail(const float *colour, int rows, int columns, float *restrict detail,
                        float *restrict size) {
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++, detail += 4, size += 4) {
      const float *own = colour + 4 * (row * columns + column);
      for (int k = 0; k < 3; k++) detail[k] = own[k] - detail[k], size[k] = detail[k] * detail[k];
      const int right = column + 1 < columns ? 4 : 0, left = column ? -4 : 0;
      const int below = row + 1 < rows ? 4 * columns : 0, above = row ? -4 * columns : 0;
      const float across = fabsf(own[right] - own[left]), down = fabsf(own[below] - own[above]);
      detail[3] = across - down, size[3] = across + down;
    }
}

static void gather(const float *shared, const float *colour, const float *detail, const float *size,
                   int cells, float *restrict channels, float *restrict likelihood) {
  for (int cell = 0; cell < cells; cell++) {
    likelihood[cell] = colour[3] + 0.5f;
    const float gate = GRADIENT_GAIN * (GATE_FLOOR + GATE_SLOPE * likelihood[cell]);
    for (int k = 0; k < SHARED; k++) channels[k] = (k < AT_SIGNED ? 1 : gate) * shared[k];
    for (int k = 0; k < 4; k++) {
      const float usual = size[k] + DETAIL_FLOOR[k];
      channels[AT_COLOUR + k] = COLOUR_GAIN[k] * colour[k];
      channels[AT_DETAIL + k] = DETAIL_GAIN[k] * detail[k] / (k < 3 ? sqrtf(usual) : usual);
    }
    shared += SHARED, colour += 4, detail += 4, size += 4, channels += CHANNELS;
  }
}

WIDE("avx2")
bool describe_cells(const uint8_t *window, int rows, int columns, const float *table,
                    const float *palette, float *channels, float *likelihood) {
  const int cells = rows * columns;
  const size_t per_cell = CELL * CELL + SIGNED + SHARED + 4 * 4;
  float *grey = malloc(sizeof(float) * (per_cell * cells + (columns + 2 * MAX_REACH) * SHARED));
  if (!grey) return false;
  float *bins = grey + CELL * CELL * cells, *shared = bins + SIGNED * cells;
  float *colour = shared + SHARED * cells, *detail = colour + 4 * cells;
  float *size = detail + 4 * cells, *usual_size = size + 4 * cells, *line = usual_size + 4 * cells;
  float *unshared = channels; /* free until the last step */

  read_pixels(window, rows, columns, table, colour, grey);
  bin_gradients(grey, rows, columns, bins, line);
  gradient_energy(bins, cells, size);
  smooth(size, usual_size, rows, columns, 1, MEAN_OF_5, 2, line);
  normalise_gradients(bins, usual_size, cells, unshared);
  match_palette(colour, palette, cells, unshared);
  smooth(unshared, shared, rows, columns, SHARED, SHARING, 1, line);
  smooth(colour, detail, rows, columns, 4, MEAN_OF_3, 1, line);
  find_detail(colour, rows, columns, detail, size);
  smooth(size, usual_size, rows, columns, 4, MEAN_OF_3, 1, line);
  gather(shared, colour, detail, usual_size, cells, channels, likelihood);
  free(grey);
  return true;
}
