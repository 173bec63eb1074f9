//! Appearance by name, camera images and plots. May import `model`.
