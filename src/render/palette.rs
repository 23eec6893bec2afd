//! The colours of each tone, on dark and on light.

use crate::figure::{Fill, Tone};

/// The colour of the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    /// Light marks on a dark ground.
    Dark,
    /// Dark marks on white.
    Light,
}

/// How many colours an output has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// None: characters alone carry the picture.
    Mono,
    /// The sixteen named colours.
    Named,
    /// The 256-colour palette.
    Indexed,
    /// Any colour.
    Full,
}

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    const fn hex(value: u32) -> Self {
        Self([(value >> 16) as u8, (value >> 8) as u8, value as u8])
    }

    /// This colour moved a `share` of the way to `other`.
    pub fn mix(self, other: Self, share: f32) -> Self {
        let share = (share.clamp(0.0, 1.0) * 256.0) as u32;
        Self([0, 1, 2].map(|i| ((u32::from(self.0[i]) * (256 - share) + u32::from(other.0[i]) * share) >> 8) as u8))
    }

    /// Brightness, from 0 to 1.
    pub fn luma(self) -> f32 {
        let [r, g, b] = self.0.map(f32::from);
        (0.299 * r + 0.587 * g + 0.114 * b) / 255.0
    }
}

/// As in CSS: `#ffa630`.
impl std::fmt::Display for Rgb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The colours of one theme. Lanes follow Okabe and Ito's hues, which colour-blind readers tell apart.
#[derive(Clone, Copy, Debug)]
pub struct Palette {
    /// The background.
    pub paper: Rgb,
    /// The colour of a density's peak.
    pub relief: Rgb,
    ink: Rgb,
    muted: Rgb,
    faint: Rgb,
    truth: Rgb,
    accept: Rgb,
    reject: Rgb,
    warn: Rgb,
    lanes: [Rgb; 8],
}

impl Palette {
    /// A density is drawn in bands, each from one of these values of its relief to the next.
    pub const CONTOURS: [f32; 5] = [0.01, 0.05, 0.2, 0.5, 0.8];

    /// The palette of a theme.
    pub fn new(theme: Theme, depth: Depth) -> Self {
        // The 256 colours have no dim blues, only a fine ramp of greys.
        let tinted = |blue, grey| Rgb::hex(if depth == Depth::Full { blue } else { grey });
        match theme {
            Theme::Dark => Self {
                paper: tinted(0x101216, 0x121212),
                relief: tinted(0x5c6270, 0x626262),
                ink: Rgb::hex(0xf0f0f0),
                muted: Rgb::hex(0xa8aeb8),
                faint: Rgb::hex(0x6c7380),
                truth: Rgb::hex(0xfff04a),
                accept: Rgb::hex(0x7ff0c8),
                reject: Rgb::hex(0xff6b81),
                warn: Rgb::hex(0xffc59e),
                lanes: [0xff8a2b, 0x4fb0ff, 0x2fd6a0, 0xf080d0, 0xa58cff, 0x3fd8ea, 0x58c048, 0xc89478].map(Rgb::hex),
            },
            Theme::Light => Self {
                paper: Rgb::hex(0xffffff),
                relief: tinted(0xacb0ba, 0xb2b2b2),
                ink: Rgb::hex(0x16181d),
                muted: Rgb::hex(0x515863),
                faint: Rgb::hex(0x8b919c),
                truth: Rgb::hex(0x7a00e6),
                accept: Rgb::hex(0x00694b),
                reject: Rgb::hex(0xcc1440),
                warn: Rgb::hex(0x8f4a00),
                lanes: [0xd45f00, 0x0070c0, 0x008a60, 0xc8407c, 0x27357a, 0x008c9e, 0x5c8a00, 0x80502a].map(Rgb::hex),
            },
        }
    }

    /// The colour of a tone.
    pub fn colour(&self, tone: Tone) -> Rgb {
        match tone {
            Tone::Ink => self.ink,
            Tone::Muted => self.muted,
            Tone::Faint => self.faint,
            Tone::Lane(index) => self.lanes[index % self.lanes.len()],
            Tone::Truth => self.truth,
            Tone::Accept => self.accept,
            Tone::Reject | Tone::Miss => self.reject,
            Tone::Warn => self.warn,
        }
    }

    /// The colour of the band in which a relief's `value` lies.
    pub fn band(&self, value: f32) -> Rgb {
        let bands_below = Self::CONTOURS.iter().filter(|&&contour| value >= contour).count();
        // Even the outermost must survive a projector.
        let share = (bands_below + 1) as f32 / (Self::CONTOURS.len() + 1) as f32;
        if bands_below == 0 { self.paper } else { self.paper.mix(self.relief, share) }
    }

    /// The band of light behind a row of words.
    pub fn light(&self) -> Rgb {
        self.paper.mix(self.ink, 0.18)
    }

    /// How much of the background a fill covers.
    pub fn opacity(fill: Fill) -> f32 {
        match fill {
            Fill::Solid => 1.0,
            Fill::Soft => 0.6,
            Fill::Wash => 0.22,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_lane_comes_near_the_colour_of_the_truth() {
        for palette in [Theme::Dark, Theme::Light].map(|theme| Palette::new(theme, Depth::Full)) {
            for lane in palette.lanes {
                let distance: u32 = lane.0.iter().zip(palette.truth.0).map(|(a, b)| u32::from(a.abs_diff(b))).sum();
                assert!(distance > 120, "{lane} beside {}", palette.truth);
            }
        }
    }
}
