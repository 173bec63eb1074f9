//! XDF, read and written in a stream.
