/* A filter's scores, and their peaks. test/tracking/test_kernel.py says the same in NumPy. */
#ifndef SSI_TDT_SCORES_H
#define SSI_TDT_SCORES_H

/* scores[i, j] = ⟨weights, cells[i : i + rows, j : j + columns]⟩, for height × width × CHANNELS
 * cells and rows × columns × CHANNELS weights. */
void correlate(const float *cells, int height, int width, const float *weights, int rows,
               int columns, float *scores);

/* Whether no score within `apart` rows and columns of this one is higher. */
int is_peak(const float *scores, int height, int width, int row, int column, int apart);

#endif
