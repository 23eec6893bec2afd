//! The threads that read the keyboard.

use std::{
    io::{self, IsTerminal, Read},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Message, Platform,
    decode::{Decoder, Input},
    output::Backlog,
    query::Reply,
    signals::HANG_UP,
};

/// Forwards keys and replies until the terminal goes away, and strikes each receipt off `owed`.
pub fn forward(platform: Platform, messages: Sender<Message>, owed: Arc<Backlog>) {
    thread::spawn(move || {
        _ = match platform {
            Platform::Unix => read_bytes(&messages, &owed),
            Platform::Windows => read_events(&messages),
        };
        owed.abandon();
        messages.send(Message::End(HANG_UP))
    });
}

fn read_bytes(messages: &Sender<Message>, owed: &Backlog) -> io::Result<()> {
    let mut keyboard: Box<dyn Read + Send> =
        if io::stdin().is_terminal() { Box::new(io::stdin()) } else { Box::new(std::fs::File::open("/dev/tty")?) };
    // A second thread does the blocking, since macOS cannot poll /dev/tty.
    let (sender, chunks) = mpsc::channel();
    thread::spawn(move || {
        let mut chunk = [0; 4096];
        loop {
            match keyboard.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(length @ 1..) if sender.send(chunk[..length].to_vec()).is_ok() => {}
                _ => break,
            }
        }
    });
    let mut decoder = Decoder::default();
    loop {
        let inputs = match chunks.recv_timeout(decoder.patience().unwrap_or(Duration::MAX)) {
            Ok(bytes) => decoder.feed(&bytes),
            Err(RecvTimeoutError::Timeout) => decoder.give_up(),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        for input in inputs {
            if let Input::Reply(Reply::Receipt { .. }) = input {
                owed.finish_one();
            }
            _ = messages.send(match input {
                Input::Event(event) => Message::Input(event),
                Input::Reply(reply) => Message::Reply(reply, Instant::now()),
            });
        }
    }
}

fn read_events(messages: &Sender<Message>) -> io::Result<()> {
    while messages.send(Message::Input(crossterm::event::read()?)).is_ok() {}
    Ok(())
}
