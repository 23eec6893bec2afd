//! Things to take home: tables, draws, pictures, saved moments, and the command that returns to one.

mod check;
mod command;
mod draws;
mod file;
mod film;
mod handout;
mod moment;
mod picture;
mod screen;
mod table;

pub use check::{Output, check};
pub use command::command;
pub use draws::DrawWriter;
pub use file::{Destination, write_whole};
pub use film::Film;
pub use handout::handout;
pub use moment::save_moment;
pub use picture::{Format, render};
pub use screen::Screen;
pub use table::{marks, table};
