//! The program in a real pseudo-terminal, with an emulator reading its screen.

use std::{
    io::{Read, Write},
    os::fd::BorrowedFd,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, Signal, kill_process},
    termios::{LocalModes, tcgetattr},
};

pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const PAGE_DOWN: &str = "\x1b[6~";
pub const PAGE_UP: &str = "\x1b[5~";

/// A terminal's replies, each after its question.
pub type Kind = &'static [(&'static str, &'static str)];
pub const KITTY: Kind =
    &[("\x1b[>q", "\x1bP>|kitty(0.26.5)\x1b\\"), ("\x1b_Gi=31", "\x1b_Gi=31;OK\x1b\\"), ("\x1b[c", "\x1b[?62;c")];
pub const WEZTERM: Kind = &[("\x1b[>q", "\x1bP>|WezTerm 20240203\x1b\\"), ("\x1b[c", "\x1b[?62;4c")];
pub const SIXEL: Kind =
    &[("\x1b[>q", "\x1bP>|XTerm(379)\x1b\\"), ("\x1b[?1;1;0S", "\x1b[?1;0;256S"), ("\x1b[c", "\x1b[?63;1;4c")];

/// Only a failing test waits this long, so it can allow for a very busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

struct Line {
    master: Box<dyn MasterPty + Send>,
    reader: Box<dyn Read + Send>,
    writer: Box<dyn Write + Send>,
}

pub struct Pty {
    line: Option<Line>,
    child: Box<dyn Child + Send + Sync>,
    emulator: vt100::Parser,
    is_in_frame: bool,
    /// Everything that the program has written.
    pub output: Vec<u8>,
    /// What the terminal answers to each query.
    pub replies: Vec<(&'static str, &'static str)>,
    /// The folder that the program runs in.
    pub folder: tempfile::TempDir,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, pixel_width: cols * 10, pixel_height: rows * 20 }
}

fn side(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}

impl Pty {
    /// `monte` at 80×24, in a dark terminal with every colour.
    pub fn monte(arguments: &[&str]) -> Self {
        Self::start(env!("CARGO_BIN_EXE_monte"), arguments, &[])
    }

    pub fn start(program: &str, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.cwd(folder.path());
        command.env_clear();
        let usual = [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("LANG", "C.UTF-8")];
        usual.iter().chain(environment).for_each(|(name, value)| command.env(name, value));
        let pair = native_pty_system().openpty(size(80, 24)).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let (reader, writer) = (pair.master.try_clone_reader().unwrap(), pair.master.take_writer().unwrap());
        let replies = vec![
            ("\x1b]10;?", "\x1b]10;rgb:dddd/dddd/dddd\x1b\\"),
            ("\x1b]11;?", "\x1b]11;rgb:1111/1111/1111\x1b\\"),
            ("\x1b[c", "\x1b[?62;22c"),
        ];
        let line = Some(Line { master: pair.master, reader, writer });
        Self {
            line,
            child,
            emulator: vt100::Parser::new(side(24), side(80), 0),
            is_in_frame: false,
            output: Vec::new(),
            replies,
            folder,
        }
    }

    fn line(&mut self) -> &mut Line {
        self.line.as_mut().expect("the terminal has not hung up")
    }

    fn master(&mut self) -> BorrowedFd<'_> {
        // SAFETY: the descriptor stays open for as long as `self` is borrowed.
        unsafe { BorrowedFd::borrow_raw(self.line().master.as_raw_fd().unwrap()) }
    }

    pub fn press(&mut self, keys: &str) {
        self.line().writer.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.emulator.screen_mut().set_size(side(rows), side(columns));
        self.line().master.resize(size(columns, rows)).unwrap();
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Closes the terminal, as closing its window does.
    pub fn hang_up(&mut self) {
        self.line = None;
    }

    /// Takes in whatever the program writes within `time`, and says whether there was anything.
    pub fn read(&mut self, time: Duration) -> bool {
        let timeout = Timespec::try_from(time).unwrap();
        let ready = poll(&mut [PollFd::from_borrowed_fd(self.master(), PollFlags::IN)], Some(&timeout)) == Ok(1);
        let mut chunk = vec![0; 1 << 16];
        let length = if ready { self.line().reader.read(&mut chunk).unwrap_or(0) } else { 0 };
        self.emulator.process(&chunk[..length]);
        self.output.extend(&chunk[..length]);
        // A sequence may straddle two reads, so the end of the last is looked at again.
        let seen = self.output.len() - length;
        let mut replies = Vec::new();
        for start in (seen.saturating_sub(16)..self.output.len()).filter(|&start| self.output[start] == 0x1b) {
            let has_come = |text: &str| start + text.len() > seen && self.output[start..].starts_with(text.as_bytes());
            replies.extend(self.replies.iter().filter(|(query, _)| has_come(query)).map(|(_, reply)| *reply));
            self.is_in_frame = has_come("\x1b[?2026h") || self.is_in_frame && !has_come("\x1b[?2026l");
        }
        replies.into_iter().for_each(|reply| self.press(reply));
        length > 0
    }

    /// How often the program has written something.
    pub fn count(&self, text: &str) -> usize {
        String::from_utf8_lossy(&self.output).matches(text).count()
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, u16::MAX).map(|row| format!("{}\n", row.trim_end())).collect()
    }

    /// Reads until something is so, between frames.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, is_so: impl Fn(&mut Self) -> bool) {
        let began = Instant::now();
        while self.is_in_frame || !is_so(self) {
            assert!(began.elapsed() < PATIENCE, "never saw {what} in:\n{}", self.text());
            self.read(Duration::from_millis(10));
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |pty| pty.text().contains(text));
    }

    /// Waits for the program to end, without reading anything more from it.
    #[track_caller]
    pub fn exit_code_unread(&mut self) -> u32 {
        self.exit_code_while(|_| std::thread::sleep(Duration::from_millis(10)))
    }

    /// Reads all that the program has to say, and returns its exit code.
    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        let code = self.exit_code_while(|pty| _ = pty.read(Duration::from_millis(10)));
        while self.read(Duration::ZERO) {}
        code
    }

    #[track_caller]
    fn exit_code_while(&mut self, pass_time: impl Fn(&mut Self)) -> u32 {
        let began = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                assert_eq!(status.signal(), None, "it was killed, not ended");
                return status.exit_code();
            }
            assert!(began.elapsed() < PATIENCE, "it never ended:\n{}", self.text());
            pass_time(self);
        }
    }

    pub fn is_raw(&mut self) -> bool {
        !tcgetattr(self.master())
            .unwrap()
            .local_modes
            .contains(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG)
    }

    /// Whether every mode is as a shell expects it.
    pub fn is_restored(&mut self) -> bool {
        let screen = self.screen();
        let is_plain = !screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste();
        is_plain && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None && !self.is_raw()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(Signal::KILL);
            _ = self.child.wait();
        }
    }
}
