#pragma once

// Preprocessor tools that work in C++14 without a compiler extension.

#define CBANK_DETAIL_JOIN(a, b) CBANK_DETAIL_JOIN_NOW(a, b)
#define CBANK_DETAIL_JOIN_NOW(a, b) a##b
#define CBANK_DETAIL_TEXT(...) CBANK_DETAIL_TEXT_NOW(__VA_ARGS__)
#define CBANK_DETAIL_TEXT_NOW(...) #__VA_ARGS__
#define CBANK_DETAIL_SECOND(...) CBANK_DETAIL_SECOND_NOW(__VA_ARGS__)
#define CBANK_DETAIL_SECOND_NOW(a, b, ...) b

// `x` without its outer parentheses, if it has them.
#define CBANK_DETAIL_BARE(x) CBANK_DETAIL_DROP(CBANK_DETAIL_OPEN x)
#define CBANK_DETAIL_OPEN(...) CBANK_DETAIL_OPEN __VA_ARGS__
#define CBANK_DETAIL_DROP(...) CBANK_DETAIL_DROP_NOW(__VA_ARGS__)
#define CBANK_DETAIL_DROP_NOW(...) CBANK_DETAIL_NO_##__VA_ARGS__
#define CBANK_DETAIL_NO_CBANK_DETAIL_OPEN

// `prefix` joined with ONE or MANY, after the number of further arguments.
#define CBANK_DETAIL_BY_COUNT(prefix, ...) \
  CBANK_DETAIL_JOIN(                       \
      prefix,                              \
      CBANK_DETAIL_SECOND(CBANK_DETAIL_SECOND(__VA_ARGS__, CBANK_DETAIL_ALONE, ~)(), MANY, ~))
#define CBANK_DETAIL_ALONE() ~, ONE

// `macro(context, x)` for each further argument `x`, up to 1,000. A macro cannot call itself, so
// each step leaves the next one unexpanded, and the rescans pick it up.
#define CBANK_DETAIL_EACH(macro, context, ...) \
  CBANK_DETAIL_SCAN(CBANK_DETAIL_STEP(macro, context, __VA_ARGS__))
#define CBANK_DETAIL_STEP(macro, context, ...) \
  CBANK_DETAIL_BY_COUNT(CBANK_DETAIL_STEP_, __VA_ARGS__)(macro, context, __VA_ARGS__)
#define CBANK_DETAIL_STEP_ONE(macro, context, x) macro(context, x)
#define CBANK_DETAIL_STEP_MANY(macro, context, x, ...) \
  macro(context, x) CBANK_DETAIL_AGAIN CBANK_DETAIL_NOTHING()()(macro, context, __VA_ARGS__)
#define CBANK_DETAIL_AGAIN() CBANK_DETAIL_STEP
#define CBANK_DETAIL_NOTHING()
#define CBANK_DETAIL_SCAN(...) \
  CBANK_DETAIL_SCAN4(CBANK_DETAIL_SCAN4(CBANK_DETAIL_SCAN4(__VA_ARGS__)))
#define CBANK_DETAIL_SCAN4(...) \
  CBANK_DETAIL_SCAN3(CBANK_DETAIL_SCAN3(CBANK_DETAIL_SCAN3(CBANK_DETAIL_SCAN3(__VA_ARGS__))))
#define CBANK_DETAIL_SCAN3(...) \
  CBANK_DETAIL_SCAN2(CBANK_DETAIL_SCAN2(CBANK_DETAIL_SCAN2(CBANK_DETAIL_SCAN2(__VA_ARGS__))))
#define CBANK_DETAIL_SCAN2(...) \
  CBANK_DETAIL_SCAN1(CBANK_DETAIL_SCAN1(CBANK_DETAIL_SCAN1(CBANK_DETAIL_SCAN1(__VA_ARGS__))))
#define CBANK_DETAIL_SCAN1(...) \
  CBANK_DETAIL_SCAN0(CBANK_DETAIL_SCAN0(CBANK_DETAIL_SCAN0(CBANK_DETAIL_SCAN0(__VA_ARGS__))))
#define CBANK_DETAIL_SCAN0(...) __VA_ARGS__
