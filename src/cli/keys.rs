//! Single keys from the terminal, without Enter.

#[derive(Clone, Copy)]
pub enum Key {
    Left,
    Right,
    Up,
    Down,
    Plain(char),
}

pub use platform::{listen, release};

#[cfg(unix)]
mod platform {
    use std::io::stdin;
    use std::sync::Mutex;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

    use super::Key;
    use crate::model::lock;

    /// The terminal's own settings while they are changed; the outer `None` once it has been released.
    static SAVED: Mutex<Option<Option<Termios>>> = Mutex::new(Some(None));

    /// A job in the background is stopped if it touches the terminal.
    fn is_in_foreground() -> bool {
        tcgetpgrp(stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
    }

    /// Done again and again, since a shell sets the terminal back while the job is suspended.
    fn take_terminal() -> Option<()> {
        let mut saved = lock(&SAVED);
        let (saved, mut settings) = (saved.as_mut()?, tcgetattr(stdin()).ok()?);
        if settings.local_modes.contains(LocalModes::ICANON) {
            *saved = Some(settings.clone());
            settings.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
            tcsetattr(stdin(), OptionalActions::Now, &settings).ok()?;
        }
        Some(())
    }

    /// Calls `on_key` until the terminal is released or gone.
    pub fn listen(mut on_key: impl FnMut(Key)) -> Option<()> {
        loop {
            if !is_in_foreground() {
                std::thread::sleep(Duration::from_millis(100));
                continue;
            }
            take_terminal()?;
            let waiting =
                poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], Some(&Timespec { tv_sec: 0, tv_nsec: 100_000_000 }));
            if waiting != Ok(1) || !is_in_foreground() {
                continue;
            }
            let mut bytes = [0; 96];
            let count = rustix::io::read(stdin(), &mut bytes).ok().filter(|&count| count > 0)?;
            let mut rest = &bytes[..count];
            loop {
                let (key, after) = match rest {
                    [0x1b, b'[' | b'O', arrow @ b'A'..=b'D', after @ ..] => {
                        ([Key::Up, Key::Down, Key::Right, Key::Left][usize::from(arrow - b'A')], after)
                    }
                    [byte, after @ ..] => (Key::Plain(char::from(*byte)), after),
                    [] => break,
                };
                on_key(key);
                rest = after;
            }
        }
    }

    /// Gives the terminal its settings back, for good.
    pub fn release() {
        if let Some(settings) = lock(&SAVED).take().flatten().filter(|_| is_in_foreground()) {
            let _ = tcsetattr(stdin(), OptionalActions::Now, &settings);
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::Key;

    /// Calls `on_key` until the console is gone.
    pub fn listen(mut on_key: impl FnMut(Key)) -> Option<()> {
        loop {
            on_key(match ::console::Term::stderr().read_key().ok()? {
                ::console::Key::ArrowLeft => Key::Left,
                ::console::Key::ArrowRight => Key::Right,
                ::console::Key::ArrowUp => Key::Up,
                ::console::Key::ArrowDown => Key::Down,
                ::console::Key::Char(character) => Key::Plain(character),
                _ => continue,
            });
        }
    }

    /// Reading the console's key events changes none of its settings.
    pub fn release() {}
}
