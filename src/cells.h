/* A window's cells as channels. test/tracking/test_kernel.py says the same in plain NumPy. */
#ifndef SSI_TDT_CELLS_H
#define SSI_TDT_CELLS_H

#include <stdbool.h>
#include <stdint.h>

enum {
  CELL = 3,         /* window pixels a side */
  COLOUR_BINS = 16, /* a channel, in the table of likelihoods */
  PALETTE = 6,
  SIGNED = 12,
  UNSIGNED = SIGNED / 2,
};

/* The channels, by the first of each kind. */
enum {
  AT_PALETTE = 0,
  AT_SIGNED = AT_PALETTE + PALETTE,
  AT_UNSIGNED = AT_SIGNED + SIGNED,
  AT_COLOUR = AT_UNSIGNED + UNSIGNED, /* Y, Cr, Cb and the target's likelihood */
  AT_DETAIL = AT_COLOUR + 4,          /* Y, Cr and Cb against their neighbours', and the grain */
  CHANNELS = AT_DETAIL + 4,
};

/* Lighting changes luma most, so it counts less in the distance to a colour of the palette. */
#define PALETTE_LUMA 0.35f

/* Call it once, first. */
void prepare_cells(void);

/* window: CELL·rows × CELL·columns × BGR. table: COLOUR_BINS³ likelihoods, by B, G and R.
 * palette: PALETTE × (PALETTE_LUMA · Y, Cr, Cb), each about zero.
 * Fills channels (rows × columns × CHANNELS) and likelihood (rows × columns).
 * Returns false if memory ran out. */
bool describe_cells(const uint8_t *window, int rows, int columns, const float *table,
                    const float *palette, float *channels, float *likelihood);

#endif
