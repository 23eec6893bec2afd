//! The plots and rows of numbers that scenes share.

pub mod gauge;
pub mod readout;
pub mod record;
