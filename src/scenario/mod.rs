//! Scenario files and their schema. May import `model` and `coords`.
