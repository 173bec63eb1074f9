//! The robot protocol and its server. May import `model` and `coords`.
