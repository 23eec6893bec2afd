//! The handouts of release 0.1.0, which have no seals and are known by their exact form.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::seal::{Kind, checksum};

/// Whether a file has the form in which that release wrote it. Any other program's, or an editor's, differs.
pub fn is_recognised(kind: Kind, file: &[u8]) -> bool {
    let verdict = || match kind {
        Kind::Page => is_page(str::from_utf8(file).ok()?),
        Kind::Svg => is_svg(str::from_utf8(file).ok()?),
        Kind::Png => is_png(file),
    };
    verdict().unwrap_or(false)
}

fn is_page(page: &str) -> Option<bool> {
    /// The checksum of the page's head without its title.
    const HEAD: u32 = 0x17dc_fc3b;
    let (head, body) = page.strip_suffix("</body>\n</html>\n")?.split_once("<body>\n")?;
    let untitled = [head.split_once("<title>")?.0, head.split_once("</title>")?.1].map(str::as_bytes);
    // Every `<` in the lesson's words was escaped, so each one here opens a tag.
    let tags = body.split('<').skip(1).filter_map(|tag| match tag.split([' ', '>']).next()? {
        "b" | "/b" => None,
        _ if tag.starts_with(r#"p class="try">"#) => Some("try"),
        name => Some(name),
    });
    let outline: String = tags.flat_map(|tag| [tag, " "]).collect();
    let contents = outline.strip_prefix("h1 /h1 nav ol ")?;
    let slides = contents.trim_start_matches("li a /a /li ").strip_prefix("/ol /nav h2 /h2 ")?;
    let mut words = slides.split("h2 /h2 ").map(|slide| slide.trim_start_matches("figure img /figure "));
    Some(checksum(&untitled) == HEAD && words.all(|words| ["", "p /p ", "try /p ", "p /p try /p "].contains(&words)))
}

fn is_svg(svg: &str) -> Option<bool> {
    const ROOT: [&str; 2] = [
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width=""#,
        r#" font-family="DejaVu Sans Mono, monospace" stroke-linecap="round" stroke-linejoin="round">"#,
    ];
    const ELEMENTS: [&str; 7] = ["<title>", "<defs>", "</defs>", "<path id=", "<path fill=", "<g fill=", "<image x="];
    let (root, elements) = svg.strip_suffix("</svg>\n")?.split_once('\n')?;
    let is_known = |line: &str| {
        ELEMENTS.iter().any(|opening| line.starts_with(opening))
            || line.starts_with("<text x=") && line.contains(r#" fill-opacity="0">"#)
    };
    Some(root.starts_with(ROOT[0]) && root.ends_with(ROOT[1]) && elements.lines().all(is_known))
}

/// 8-bit RGB in a single chunk, whose first row is filtered against the row above.
///
/// There is no such row, so an encoder that chooses its filters never does that.
fn is_png(png: &[u8]) -> Option<bool> {
    const FILTER_UP: u8 = 2;
    let (header, chunk) = png.strip_suffix(Kind::Png.closing())?.split_at_checked(33)?;
    let (length, pixels) = chunk.split_first_chunk()?;
    let pixels = pixels.strip_prefix(b"IDAT")?;
    let mut filter = [0];
    ZlibDecoder::new(pixels).read_exact(&mut filter).ok()?;
    let is_only_chunk = pixels.len().checked_sub(4)? == u32::from_be_bytes(*length) as usize;
    Some(header[24..29] == [8, 2, 0, 0, 0] && is_only_chunk && filter == [FILTER_UP])
}
