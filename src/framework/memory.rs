//! The limit on a run's memory.

use anyhow::{Result, ensure};

use crate::figure::number;

/// The most that one state of a run may ever grow to. The live show keeps up to five states, for going back.
const MOST_BYTES: usize = 400_000_000;

/// Refuses a run whose state would grow to so many bytes, if that is too many. Ask before taking them.
pub fn afford(bytes: usize) -> Result<()> {
    let [wanted, most] = [bytes, MOST_BYTES].map(|bytes| number::count(bytes.div_ceil(1_000_000) as u64));
    ensure!(
        bytes <= MOST_BYTES,
        "that would take {wanted} MB of memory, and the limit is {most} MB; ask for fewer lanes, chains or estimates"
    );
    Ok(())
}
