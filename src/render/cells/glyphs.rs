//! The one character, and two colours, that best show a cell of the canvas.

use ratatui::symbols::{braille::BRAILLE, pixel};

use super::canvas::{Cell, SLICES};
use crate::{
    figure::Tone,
    render::{Depth, Look, Marks, Palette, Rgb},
};

const LOWER_EIGHTHS: [char; SLICES + 1] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// The character, its colour and its background.
pub fn resolve(cell: &Cell, look: Look, palette: &Palette) -> (char, Rgb, Rgb) {
    let (bottom, top) = (cell.paper[0], cell.paper[SLICES - 1]);
    let middle = cell.paper[SLICES / 2 - 1].mix(cell.paper[SLICES / 2], 0.5);
    if let Some(character) = cell.symbol.or_else(|| dots(cell.dots, look.marks)) {
        return (character, cell.ink, middle);
    }
    let height = cell.paper.iter().take_while(|&&slice| slice == bottom).count();
    let has_blocks = look.marks != Marks::Ascii;
    if look.depth >= Depth::Indexed {
        return if height < SLICES && has_blocks {
            (LOWER_EIGHTHS[height], bottom, top)
        } else if bottom == top && middle == top {
            (' ', top, top)
        } else {
            (' ', middle, middle)
        };
    }
    let [lower, upper] = cell.draws;
    let draws = match (lower > 0.0, upper > 0.0) {
        (true, true) if lower + upper > 1.2 => Some((['█', '#'], middle)),
        (true, true) => Some((['▓', '*'], middle)),
        (true, false) => Some((['▄', 'o'], bottom)),
        (false, true) => Some((['▀', '"'], top)),
        (false, false) => None,
    };
    if let Some((characters, colour)) = draws {
        return (characters[usize::from(!has_blocks)], colour, palette.paper);
    }
    // Without backgrounds, a tint is told by how much of the character is inked.
    let ink = palette.colour(Tone::Ink);
    let strength = |colour: Rgb| (colour.luma() - palette.paper.luma()) / (ink.luma() - palette.paper.luma());
    let shades = if has_blocks { [' ', '░', '▒', '▓', '█'] } else { [' ', '.', ':', '=', '%'] };
    let shade = |colour| [0.07, 0.3, 0.5, 0.62].iter().filter(|&&level| strength(colour) >= level).count();
    if has_blocks && shade(bottom) >= 2 && shade(top) == 0 {
        return (LOWER_EIGHTHS[height], bottom, palette.paper);
    }
    (shades[shade(middle)], middle, palette.paper)
}

fn dots(pattern: u8, marks: Marks) -> Option<char> {
    let any = |mask: u8| usize::from(pattern & mask != 0);
    (pattern != 0).then(|| match marks {
        Marks::Octant => pixel::OCTANTS[usize::from(pattern)],
        Marks::Blocks => pixel::QUADRANTS[any(0x05) | any(0x0a) << 1 | any(0x50) << 2 | any(0xa0) << 3],
        Marks::Ascii => match (any(0x03), any(0x3c), any(0xc0), pattern.count_ones()) {
            (.., 6..) => '#',
            (1, _, 1, _) => '|',
            (.., 3..) => '*',
            (1, 0, 0, _) => '\'',
            (0, 0, 1, 1) => ',',
            (0, 0, 1, _) => '_',
            (0, 1, 0, 2) => '-',
            _ => '+',
        },
        Marks::Braille | Marks::Pixels => BRAILLE[usize::from(pattern)],
    })
}
