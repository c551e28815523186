//! Run-time choice of the instruction set for a loop.
//!
//! On x86 a loop is compiled for AVX-512, AVX2 and SSE2. A processor between the last two takes SSE2.

use fearless_simd::Level;

/// Compiles `work`, a closure that is `#[inline(always)]`, for AVX2 and AVX-512 as well as for the
/// baseline, and runs the best copy that `level` allows.
#[inline(always)]
pub(crate) fn vectorized<R>(level: Level, work: impl FnOnce() -> R) -> R {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        use fearless_simd::Simd;
        if let Some(avx512) = level.as_avx512() {
            return avx512.vectorize(work);
        }
        if let Some(avx2) = level.as_avx2() {
            return avx2.vectorize(work);
        }
    }
    _ = level;
    work()
}

/// As [`vectorized`], for `$work` that is written in the vectors of the token `$simd`.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let result = match ($level.as_avx512(), $level.as_avx2(), $level.as_sse2()) {
            (Some($simd), ..) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            (_, Some($simd), _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            (.., $simd) => {
                let $simd = $simd.expect("the row kernels need SSE2");
                fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
            }
        };
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let result = fearless_simd::dispatch!($level, $simd => $work);
        result
    }};
}
pub(crate) use dispatch;

/// Whether the loops for `S` are worth a copy for each number of rows that they read. Those for an x86
/// processor without AVX2 are not.
pub(crate) const fn is_tuned<S: fearless_simd::Simd>() -> bool {
    size_of::<S::u8s>() > 16 || cfg!(not(any(target_arch = "x86", target_arch = "x86_64")))
}
