//! The simulated world. May import `model`, `coords` and `scenario`.
