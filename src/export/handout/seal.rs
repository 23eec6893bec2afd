//! The seal on each file of a handout: a checksum of its name and contents, by which it is known to be safe to replace.

use flate2::Crc;

/// The kinds of file in a handout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Page,
    Svg,
    Png,
}

impl Kind {
    /// The bytes that close such a file. The seal goes just before them.
    pub fn closing(self) -> &'static [u8] {
        match self {
            Self::Page => b"</html>\n",
            Self::Svg => b"</svg>\n",
            Self::Png => b"\0\0\0\0IEND\xae\x42\x60\x82",
        }
    }

    /// A checksum as a comment in such a file. Its length does not depend on the checksum.
    fn seal(self, sum: u32) -> Vec<u8> {
        let words = format!("monte handout {sum:08x}");
        if self != Self::Png {
            return format!("<!-- {words} -->\n").into_bytes();
        }
        let chunk = format!("tEXtComment\0{words}").into_bytes();
        [&(chunk.len() as u32 - 4).to_be_bytes()[..], &chunk, &checksum(&[&chunk]).to_be_bytes()].concat()
    }
}

/// The CRC-32 of these parts, laid end to end.
pub fn checksum(parts: &[&[u8]]) -> u32 {
    let mut crc = Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum()
}

/// The file with its seal.
pub fn sealed(kind: Kind, name: &str, file: &[u8]) -> Vec<u8> {
    let body = file.strip_suffix(kind.closing()).unwrap_or(file);
    [body, &kind.seal(checksum(&[name.as_bytes(), body])), kind.closing()].concat()
}

/// Whether the file was sealed under this name, and has not changed since.
pub fn is_intact(kind: Kind, name: &str, file: &[u8]) -> bool {
    let end = kind.seal(0).len() + kind.closing().len();
    let body = &file[..file.len().saturating_sub(end)];
    sealed(kind, name, &[body, kind.closing()].concat()) == file
}
