//! Refuses a damaged page whose sizes and counts the crate would make room for unchecked.

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;

/// Takes an unsigned LEB128 integer off the front.
fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
    let digits = bytes.split_off(..length)?;
    Some(digits.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

/// In Thrift's compact form, a page's header starts with two zigzag integers: its type and this size.
pub fn unpacked_bytes(header: &[u8]) -> Option<u64> {
    let [0x15, _, 0x15, size @ ..] = header else { return None };
    take_varint(&mut { size }).map(|zigzag| zigzag / 2)
}

/// Takes a run in DELTA_BINARY_PACKED off the front, if it has at most `most` values.
fn take_deltas(bytes: &mut &[u8], most: u32) -> Option<()> {
    let [block_values, miniblocks, count, _first] = [(); 4].map(|()| take_varint(bytes));
    let miniblock_values = block_values?.checked_div(miniblocks?).filter(|&values| values > 0)?;
    let mut left = count.filter(|&count| count <= most.into())?.saturating_sub(1);
    while left > 0 {
        take_varint(bytes)?;
        for &bits in bytes.split_off(..usize::try_from(miniblocks?).ok()?)? {
            if left > 0 {
                bytes.split_off(..usize::try_from(miniblock_values.checked_mul(bits.into())? / 8).ok()?)?;
                left = left.saturating_sub(miniblock_values);
            }
        }
    }
    Some(())
}

pub struct Checked<R> {
    pages: R,
    values_left: u64,
    /// How many of repetition and definition levels the column has.
    level_runs: usize,
}

impl<R> Checked<R> {
    pub fn new(pages: R, chunk: &ColumnChunkMetaData) -> Self {
        let column = chunk.column_descr();
        let level_runs = usize::from(column.max_rep_level() > 0) + usize::from(column.max_def_level() > 0);
        Self { pages, values_left: chunk.num_values().try_into().unwrap_or(0), level_runs }
    }

    fn check(&mut self, page: &Page) -> Option<()> {
        let mut bytes = &page.buffer()[..];
        if page.is_dictionary_page() {
            return (page.num_values() as usize <= bytes.len().max(2)).then_some(());
        }
        self.values_left = self.values_left.checked_sub(page.num_values().into())?;
        let runs_of_lengths = match page.encoding() {
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Some(()),
        };
        if let Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } = *page {
            bytes.split_off(..def_levels_byte_len as usize + rep_levels_byte_len as usize)?;
        } else {
            for _ in 0..self.level_runs {
                let length = u32::from_le_bytes(*bytes.first_chunk()?);
                bytes.split_off(..4 + length as usize)?;
            }
        }
        // A page of nulls may have nothing after its levels.
        let runs_of_lengths = if bytes.is_empty() { 0 } else { runs_of_lengths };
        (0..runs_of_lengths).try_for_each(|_| take_deltas(&mut bytes, page.num_values()))
    }
}

impl<R: PageReader> PageReader for Checked<R> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        self.check(&page).ok_or_else(|| ParquetError::General("a page counts more values than it has".into()))?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl<R: PageReader> Iterator for Checked<R> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
