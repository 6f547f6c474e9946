//! Asking for memory before it is needed.

/// Starts to bring `value` into the processor's cache, and does not wait for it. It does not follow pointers.
///
/// A crowd does not fit in the cache, so ask for the next character's state while working on this one's. It changes no
/// result, and does nothing on processors other than x86-64.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// The same for the fields of a `#[repr(C)]` struct from `first` up to `end`, and without that.
#[inline(always)]
pub fn prefetch_between<A, B>(first: &A, end: &B) {
    let (first, end) = (std::ptr::from_ref(first), std::ptr::from_ref(end));
    prefetch_bytes(first.cast(), end.addr().saturating_sub(first.addr()));
}

#[inline(always)]
fn prefetch_bytes(start: *const i8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        lines(sse2, start, bytes);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (start, bytes);
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn lines(sse2: Sse2, start: *const i8, bytes: usize) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        const LINE: usize = 64;
        let (mut line, end) = (start.wrapping_sub(start.addr() % LINE), start.wrapping_add(bytes));
        while line < end {
            _mm_prefetch::<_MM_HINT_T1>(line);
            line = line.wrapping_add(LINE);
        }
    }
);
