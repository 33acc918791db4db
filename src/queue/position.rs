//! A count that wraps, kept above three flag bits so that both fit in one atomic word.

const FLAG_BITS: u32 = 3;
pub const FLAGS: usize = (1 << FLAG_BITS) - 1;

/// Two positions compare correctly while they are less than half the range apart: 2^28 jobs on a
/// 32-bit target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(usize);

impl Position {
    pub const ZERO: Self = Self(0);
    /// Safely short of half the range.
    pub const MAX_DISTANCE: usize = usize::MAX >> (FLAG_BITS + 2);

    #[inline]
    pub fn of(word: usize) -> Self {
        Self(word & !FLAGS)
    }

    #[inline]
    pub fn flags(word: usize) -> usize {
        word & FLAGS
    }

    #[inline]
    pub fn with(self, flags: usize) -> usize {
        self.0 | flags
    }

    #[inline]
    pub fn plus(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count << FLAG_BITS))
    }

    #[inline]
    pub fn is_before(self, other: Self) -> bool {
        other.0.wrapping_sub(self.0) as isize > 0
    }

    /// 0 if `earlier` is not earlier.
    pub fn since(self, earlier: Self) -> usize {
        if earlier.is_before(self) { self.0.wrapping_sub(earlier.0) >> FLAG_BITS } else { 0 }
    }

    /// The remainder by `length`, a power of two.
    #[inline]
    pub fn index(self, length: usize) -> usize {
        (self.0 >> FLAG_BITS) & length.wrapping_sub(1)
    }

    /// Rounds down to a multiple of `length`, a power of two.
    #[inline]
    pub fn floor(self, length: usize) -> Self {
        Self(self.0 & (length << FLAG_BITS).wrapping_neg())
    }
}
