//! Sensors and actuators. May import `model`, `coords`, `scenario`, `sim` and `render`.
