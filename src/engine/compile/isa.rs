//! Chooses the instruction set at run time.
//!
//! The lanes' programs are made machine code for it, and the source around them is compiled once
//! for each set. Calling a function that was built for more than the target's baseline is `unsafe`;
//! docs/performance.md has the measurement that pays for it.
#![allow(unsafe_code)]

/// An instruction set that this processor has. Only [`Isa::available`] makes one, which is what
/// makes it safe to use.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Isa(Extension);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Extension {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Isa {
    /// The slowest first.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut)]
        let mut levels = vec![Self(Extension::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "bmi1" "bmi2" "lzcnt" "popcnt") {
                levels.push(Self(Extension::Avx2));
                if has!("avx512f" "avx512cd" "avx512dq" "avx512vl" "avx512vpopcntdq" "avx512vbmi2" "fma" "f16c")
                {
                    levels.push(Self(Extension::Avx512));
                }
            }
        }
        levels
    }

    /// How many words a vector holds, if the lanes' programs can be made machine code.
    #[cfg(all(feature = "native", target_arch = "x86_64"))]
    #[inline(always)]
    pub(super) fn vector(self) -> Option<usize> {
        match self.0 {
            Extension::Portable => None,
            Extension::Avx2 => Some(4),
            Extension::Avx512 => Some(8),
        }
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Extension::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => "avx512",
        }
    }

    /// One copy will do in a debug build, which vectorises nothing, and in one for a given
    /// processor.
    #[cfg(any(debug_assertions, target_feature = "avx2"))]
    #[inline(never)]
    pub fn run<T>(self, work: impl FnOnce(Self) -> T) -> T {
        work(self)
    }

    /// Runs `work` as compiled for this instruction set. It and what it calls must be
    /// `#[inline(always)]`.
    #[cfg(not(any(debug_assertions, target_feature = "avx2")))]
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce(Self) -> T) -> T {
        #[inline(never)]
        fn portable<T>(work: impl FnOnce(Isa) -> T) -> T {
            work(Isa(Extension::Portable))
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn avx2<T>(work: impl FnOnce(Isa) -> T) -> T {
            work(Isa(Extension::Avx2))
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(
            enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512cd,avx512dq,avx512vl,avx512vpopcntdq"
        )]
        fn avx512<T>(work: impl FnOnce(Isa) -> T) -> T {
            work(Isa(Extension::Avx512))
        }
        match self.0 {
            Extension::Portable => portable(work),
            // SAFETY: `available` saw every feature that the function is compiled with.
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => unsafe { avx2(work) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => unsafe { avx512(work) },
        }
    }

    /// The place of the `n`th set bit of `word`, from 0.
    #[inline(always)]
    pub fn nth_bit(self, word: u64, n: u32) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if self.0 != Extension::Portable {
            // SAFETY: both other levels have BMI2.
            return unsafe { std::arch::x86_64::_pdep_u64(1 << (n % 64), word) }.trailing_zeros();
        }
        (0..n)
            .fold(word, |rest, _| rest & rest.wrapping_sub(1))
            .trailing_zeros()
    }
}
