//! The browser page and its server. May import `model` and `render`.
