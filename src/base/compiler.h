// The one place that knows which compiler this is. Everything here is a hint or a shortcut, and has a form in
// plain C11 for a compiler without GCC's extensions.
#ifndef HONE_BASE_COMPILER_H
#define HONE_BASE_COMPILER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold))
#define MAYBE_UNUSED __attribute__((unused))
#define UNREACHABLE() __builtin_unreachable()
#elif defined(_MSC_VER)
#define PRINTF_LIKE(format_index)
#define NOINLINE __declspec(noinline)
#define ALWAYS_INLINE __forceinline
#define COLD
#define MAYBE_UNUSED
#define UNREACHABLE() __assume(0)
#else
#define PRINTF_LIKE(format_index)
#define NOINLINE
#define ALWAYS_INLINE inline
#define COLD
#define MAYBE_UNUSED
#define UNREACHABLE() ((void)0)
#endif

// MinGW has two kinds of printf, and says which it is using.
#ifdef __MINGW32__
#include <stdio.h>
#undef PRINTF_LIKE
#define PRINTF_LIKE(index) __attribute__((format(__MINGW_PRINTF_FORMAT, index, (index) + 1)))
#endif

static inline unsigned count_set_bits(uint64_t word) {
#ifdef __GNUC__
    return (unsigned)__builtin_popcountll(word);
#else
    word -= word >> 1 & 0x5555555555555555; // sums of two bits, then of four, then of eight
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F;
    return (unsigned)(word * 0x0101010101010101 >> 56);
#endif
}

// `word` is not 0.
static inline unsigned count_leading_zeros(uint64_t word) {
#ifdef __GNUC__
    return (unsigned)__builtin_clzll(word);
#else
    for (unsigned shift = 1; shift < 64; shift *= 2)
        word |= word >> shift;
    return count_set_bits(~word);
#endif
}

// `word` is not 0.
static inline unsigned count_trailing_zeros(uint64_t word) {
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(word);
#else
    return count_set_bits(~word & (word - 1));
#endif
}

// `product` gets the low 64 bits either way.
static inline bool multiply_overflows(uint64_t a, uint64_t b, uint64_t *product) {
#ifdef __GNUC__
    return __builtin_mul_overflow(a, b, product);
#else
    *product = a * b;
    return a && *product / a != b;
#endif
}

#endif
