//! Reads the columns of a file side by side, some rows at a time.

use parquet::basic::Type;
use parquet::column::reader::ColumnReader;
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::errors::{ParquetError, Result as ParquetResult};

use super::file::{ParquetFile, decode};
use crate::model::Result;
use crate::model::text::excerpt;

/// The values of a column that are not null.
pub enum Values {
    Boolean(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Vec<ByteArray>),
    Fixed(Vec<FixedLenByteArray>),
}

impl Values {
    pub fn new(physical_type: Type) -> Self {
        match physical_type {
            Type::BOOLEAN => Self::Boolean(Vec::new()),
            Type::INT32 => Self::Int32(Vec::new()),
            Type::INT64 => Self::Int64(Vec::new()),
            Type::INT96 => Self::Int96(Vec::new()),
            Type::FLOAT => Self::Float(Vec::new()),
            Type::DOUBLE => Self::Double(Vec::new()),
            Type::BYTE_ARRAY => Self::Bytes(Vec::new()),
            Type::FIXED_LEN_BYTE_ARRAY => Self::Fixed(Vec::new()),
        }
    }
}

/// One column's part of a batch.
pub struct Column {
    pub values: Values,
    pub value_count: usize,
    /// Parquet's levels, which say where the nulls are and where each list starts. Empty if it can have none.
    pub definitions: Vec<i16>,
    pub repetitions: Vec<i16>,
    pub is_wanted: bool,
    /// `None` between row groups, since each holds a page and a decompressor.
    reader: Option<ColumnReader>,
}

pub struct Batches {
    pub file: ParquetFile,
    pub columns: Vec<Column>,
    /// The row group that is being read, and how many of its rows have been.
    pub group: usize,
    rows_read: u64,
}

impl Batches {
    pub fn new(file: ParquetFile) -> Self {
        let column = |physical_type| Column {
            values: Values::new(physical_type),
            value_count: 0,
            definitions: Vec::new(),
            repetitions: Vec::new(),
            is_wanted: true,
            reader: None,
        };
        let columns = file.columns().iter().map(|own| column(own.physical_type())).collect();
        Self { file, columns, group: 0, rows_read: 0 }
    }

    pub fn go_to(&mut self, group: usize) {
        self.group = group;
        self.rows_read = 0;
        self.columns.iter_mut().for_each(|column| column.reader = None);
    }

    /// Replaces the batch by at most `most_rows` more, of one row group. Returns how many; 0 at the end.
    pub fn advance(&mut self, most_rows: usize) -> Result<usize> {
        let rows_left = loop {
            let Some(group) = self.file.metadata.row_groups().get(self.group) else { return Ok(0) };
            match group.num_rows() as u64 - self.rows_read {
                0 => self.go_to(self.group + 1),
                rows_left => break rows_left,
            }
        };
        let rows = rows_left.min(most_rows as u64);
        for (index, column) in self.columns.iter_mut().enumerate().filter(|(_, column)| column.is_wanted) {
            let outcome = decode(|| {
                let mut reader = column.reader.take().map_or_else(|| self.file.column_reader(self.group, index), Ok)?;
                column.read(&mut reader, rows as usize)?;
                column.reader = (rows < rows_left).then_some(reader);
                Ok(())
            });
            let name = || excerpt(&self.file.columns()[index].path().string());
            outcome.map_err(|error| error.at(format!("row group {}, column {:?}", self.group + 1, name())))?;
        }
        self.rows_read += rows;
        Ok(rows as usize)
    }
}

impl Column {
    fn read(&mut self, reader: &mut ColumnReader, rows: usize) -> ParquetResult<()> {
        self.definitions.clear();
        self.repetitions.clear();
        macro_rules! read {
            ($($reader:ident => $values:ident),+) => {
                match (reader, &mut self.values) {
                    $((ColumnReader::$reader(reader), Values::$values(values)) => {
                        values.clear();
                        reader.read_records(rows, Some(&mut self.definitions), Some(&mut self.repetitions), values)?
                    })+
                    _ => return Err(ParquetError::General("the column changes its type".into())),
                }
            };
        }
        let (rows_read, value_count, _) = read!(
            BoolColumnReader => Boolean, Int32ColumnReader => Int32, Int64ColumnReader => Int64,
            Int96ColumnReader => Int96, FloatColumnReader => Float, DoubleColumnReader => Double,
            ByteArrayColumnReader => Bytes, FixedLenByteArrayColumnReader => Fixed
        );
        self.value_count = value_count;
        if rows_read == rows { Ok(()) } else { Err(ParquetError::EOF("the column has too few rows".into())) }
    }
}
