//! The threads that read a program's draws from standard input.

use std::{
    io::{self, Read},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::Message;
use crate::table::pipe::{Flow, Log};

/// How long draws gather before the show hears of them. A program that crashes after a draw has ended by then, so that
/// the frame of that draw does not cover its message.
const GATHERING: Duration = Duration::from_millis(50);
/// So many bytes at once, and then so long a silence, are the sign of a buffer.
const BURST: usize = 2048;
const SILENCE: Duration = Duration::from_secs(1);

/// Fills the log for as long as it has room, and wakes the show when it has changed. Nobody waits for these threads.
pub fn forward(log: Arc<Log>, messages: Sender<Message>) {
    let (sender, chunks) = mpsc::sync_channel(4);
    thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        loop {
            let read = match io::stdin().read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) => break,
                read => read.map(|length| chunk[..length].to_vec()),
            };
            if sender.send(read).is_err() {
                break;
            }
        }
    });
    thread::spawn(move || {
        fill(&log, &chunks, || _ = messages.send(Message::Fed));
        messages.send(Message::Fed)
    });
}

fn fill(log: &Log, chunks: &Receiver<io::Result<Vec<u8>>>, wake: impl Fn()) {
    // When the first draws came that the show has not heard of, and whether the latest came in a burst.
    let (mut unheard, mut is_burst) = (None::<Instant>, false);
    loop {
        if unheard.take_if(|since| since.elapsed() >= GATHERING).is_some() {
            wake();
        }
        let otherwise = if is_burst { SILENCE } else { Duration::MAX };
        match chunks.recv_timeout(unheard.map_or(otherwise, |since| GATHERING.saturating_sub(since.elapsed()))) {
            Ok(Ok(bytes)) if log.add(&bytes) => {
                (unheard, is_burst) = (unheard.or(Some(Instant::now())), bytes.len() >= BURST);
                if !log.has_room() {
                    wake();
                    log.wait_for_room();
                }
            }
            Ok(Ok(_)) => return,
            Ok(Err(error)) => return log.close(Flow::Unreadable(error.to_string())),
            Err(RecvTimeoutError::Disconnected) => return log.close(Flow::Ended),
            Err(RecvTimeoutError::Timeout) if unheard.is_none() => {
                is_burst = false;
                log.suspect_buffer();
                wake();
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

/// Whether a program still holds the other end of standard input, and so may yet write to the terminal.
#[cfg(unix)]
pub fn has_writer() -> bool {
    use rustix::{
        event::{PollFd, PollFlags, Timespec, poll},
        fs::{FileType, fstat},
    };
    let input = io::stdin();
    let kind = fstat(&input).map(|found| FileType::from_raw_mode(found.st_mode));
    let mut watched = [PollFd::new(&input, PollFlags::IN)];
    _ = poll(&mut watched, Some(&Timespec::default()));
    matches!(kind, Ok(FileType::Fifo | FileType::Socket)) && !watched[0].revents().contains(PollFlags::HUP)
}

/// Has a line feed start a new line even in raw mode, as the program's messages expect.
#[cfg(unix)]
pub fn keep_line_ends() {
    use rustix::termios::{OptionalActions, OutputModes, tcgetattr, tcsetattr};
    if let Ok(mut modes) = tcgetattr(io::stdout()) {
        modes.output_modes |= OutputModes::OPOST | OutputModes::ONLCR;
        _ = tcsetattr(io::stdout(), OptionalActions::Now, &modes);
    }
}

#[cfg(not(unix))]
pub fn has_writer() -> bool {
    false
}

#[cfg(not(unix))]
pub fn keep_line_ends() {}
