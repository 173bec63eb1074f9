//! Large arrays, which may not fit.

use bytemuck::Pod;

use crate::model::{Error, ErrorKind, Result};

pub fn too_large() -> Error {
    Error::new("the stream does not fit in memory").with_kind(ErrorKind::Io).with_help("read it in pieces")
}

/// The system provides the pages when they are first written.
pub fn zeroed<T: Pod>(length: usize) -> Result<Vec<T>> {
    let mut values = bytemuck::try_zeroed_vec(length).map_err(|()| too_large())?;
    ask_for_huge_pages(&mut values);
    Ok(values)
}

/// Makes room for this many values if there is that much memory; a damaged file may claim any number.
pub fn expect<T>(values: &mut Vec<T>, length: usize) {
    if values.try_reserve_exact(length).is_ok() {
        ask_for_huge_pages(values);
    }
}

pub fn append<T: Copy>(values: &mut Vec<T>, more: &[T]) -> Result<()> {
    values.try_reserve(more.len()).map_err(|_| too_large())?;
    values.extend_from_slice(more);
    Ok(())
}

/// As NumPy does for its own arrays. Faulting in 4 KiB at a time takes longer than decoding.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no safe crate advises on a vector's memory")]
fn ask_for_huge_pages<T>(values: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = (values.capacity() * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within the vector's allocation, and this advice changes no content.
        let _ = unsafe { rustix::mm::madvise(start.add(skipped).cast(), length, rustix::mm::Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut Vec<T>) {}
