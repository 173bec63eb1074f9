//! Opens and creates files of any format.
