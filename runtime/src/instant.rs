//! Instants within one part in 10^9 are the same, so that three delays of 0.1 end within 0.3.

const TOLERANCE: f64 = 1e-9;

/// The last time that is the same instant as `time`.
#[inline]
pub fn end_of(time: f64) -> f64 {
    time * (1.0 + TOLERANCE)
}

/// The first time that is the same instant as `time`.
#[inline]
pub fn start_of(time: f64) -> f64 {
    time * (1.0 - TOLERANCE)
}

#[inline]
pub fn before(earlier: f64, later: f64) -> bool {
    end_of(earlier) < later
}

/// Whether two times are within one part in 10^9.
pub fn same_instant(a: f64, b: f64) -> bool {
    !before(a, b) && !before(b, a)
}
