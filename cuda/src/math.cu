// The functions of Go's package math that are no single instruction, for the PTX that package compiler/ptx writes.
// Each has the name that compiler/ir gives it. Those that arrays offer are there for float32 too.
//cuda:flags --fmad=false --keep-device-functions
#include "types.cuh"

#define ONE(name, T, value) extern "C" __device__ T math##name##_##T(T a) { return value; }
#define TWO(name, T, value) extern "C" __device__ T math##name##_##T(T a, T b) { return value; }
#define ONE_BOTH(name, function) ONE(name, float32, function##f(a)) ONE(name, float64, function(a))
#define TWO_BOTH(name, function) TWO(name, float32, function##f(a, b)) TWO(name, float64, function(a, b))

ONE_BOTH(Acos, acos) ONE_BOTH(Acosh, acosh) ONE_BOTH(Asin, asin) ONE_BOTH(Asinh, asinh) ONE_BOTH(Atan, atan)
ONE_BOTH(Atanh, atanh) ONE_BOTH(Cbrt, cbrt) ONE_BOTH(Cos, cos) ONE_BOTH(Cosh, cosh) ONE_BOTH(Erf, erf)
ONE_BOTH(Erfc, erfc) ONE_BOTH(Exp, exp) ONE_BOTH(Exp2, exp2) ONE_BOTH(Expm1, expm1) ONE_BOTH(Log, log)
ONE_BOTH(Log10, log10) ONE_BOTH(Log1p, log1p) ONE_BOTH(Log2, log2) ONE_BOTH(Sin, sin) ONE_BOTH(Sinh, sinh)
ONE_BOTH(Tan, tan) ONE_BOTH(Tanh, tanh)
TWO_BOTH(Atan2, atan2) TWO_BOTH(Hypot, hypot) TWO_BOTH(Mod, fmod) TWO_BOTH(Pow, pow)

ONE(Erfcinv, float64, erfcinv(a)) ONE(Erfinv, float64, erfinv(a)) ONE(Gamma, float64, tgamma(a)) ONE(Logb, float64, logb(a))
ONE(J0, float64, j0(a)) ONE(J1, float64, j1(a)) ONE(Y0, float64, y0(a)) ONE(Y1, float64, y1(a))
ONE(Pow10, float64, exp10(a)) ONE(Round, float64, round(a)) ONE(lgamma, float64, lgamma(a))
ONE(gammaSign, float64, a < 0 && a != floor(a) && fmod(floor(a), 2.) != 0 ? -1. : 1.)
ONE(exponent, float64, a == 0 || !std::isfinite(a) ? 0. : logb(a) + 1)

// In Go an infinity wins over NaN, and -0 is less than 0.
TWO(Max, float64, a == INFINITY || b == INFINITY ? INFINITY : a > b || a != a || (a == b && std::signbit(b)) ? a : b)
TWO(Min, float64, a == -INFINITY || b == -INFINITY ? -INFINITY : a < b || a != a || (a == b && std::signbit(a)) ? a : b)
TWO(Dim, float64, a - b <= 0 ? 0. : a - b)
TWO(Nextafter, float64, nextafter(a, b))
TWO(Remainder, float64, remainder(a, b))
TWO(Jn, float64, a >= 0 ? jn(int(a), b) : jn(int(-a), -b))
TWO(Yn, float64, (a < 0 && int(a) % 2 ? -1 : 1) * yn(int(fabs(a)), b))
TWO(Ldexp, float64, ldexp(a, int(fmin(fmax(b, -9999.), 9999.))))
