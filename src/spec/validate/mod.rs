//! The validation rules. May import `model`.
