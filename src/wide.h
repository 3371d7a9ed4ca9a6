/* WIDE compiles a function twice on x86-64, and the loader picks what the processor can run. */
#ifndef SSI_TDT_WIDE_H
#define SSI_TDT_WIDE_H

#include <stdlib.h> /* defines __GLIBC__ */

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDE(extension) __attribute__((target_clones(extension, "default"), flatten))
#else
#define WIDE(extension)
#endif

#endif
