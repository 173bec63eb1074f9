//! Files of released format versions.
