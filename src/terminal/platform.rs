//! The two ways in which a system lets a program hear its terminal. Both are built everywhere, so both are tested.

use std::time::Duration;

use terminal_colorsaurus::{QueryOptions, ThemeMode, theme_mode};

use crate::render::Theme;

/// Every Windows console answers, or refuses the question, long before this. A later reply would be read as keys.
const ANSWER_TIME: Duration = Duration::from_secs(2);

/// The kind of system that a show runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// The terminal sends bytes, among which replies are told from keys. A job can be suspended.
    Unix,
    /// The console sends ready-made key presses, and makes them of any reply too. There is no job control.
    Windows,
}

impl Platform {
    /// The one that this program was built for.
    pub const NATIVE: Self = if cfg!(unix) { Self::Unix } else { Self::Windows };

    /// The theme to begin with. It must be asked for before anything reads keys.
    pub(super) fn opening_theme(self) -> Theme {
        let mut options = QueryOptions::default();
        options.timeout = ANSWER_TIME;
        // On Unix nothing waits: the terminal is asked later, and its reply overrules this.
        match (self == Self::Windows).then(|| theme_mode(options)) {
            Some(Ok(ThemeMode::Light)) => Theme::Light,
            _ => Theme::Dark,
        }
    }
}
