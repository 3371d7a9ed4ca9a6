"""A cell and its channels."""

CELL = 3  # window pixels a side
COLOUR_BINS = 16  # a channel, in the table of likelihoods
PALETTE = 6
SIGNED = 12
UNSIGNED = SIGNED // 2

# The channels, by the first of each kind. The palette's come first.
AT_SIGNED = PALETTE
AT_UNSIGNED = AT_SIGNED + SIGNED
AT_COLOUR = AT_UNSIGNED + UNSIGNED  # Y, Cr, Cb and the target's likelihood
AT_DETAIL = AT_COLOUR + 4  # Y, Cr and Cb against their neighbours', and the grain
CHANNELS = AT_DETAIL + 4

PALETTE_LUMA = 0.35  # lighting changes luma most, so it counts less in the distance to a colour

# A signature: for each band of the box, the bins of Y, Cr and Cb side by side.
BANDS, LUMA_BINS, CHROMA_BINS = 4, 8, 11
