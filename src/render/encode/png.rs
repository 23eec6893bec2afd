//! PNG, small for files and quick for terminals.

use png::{ColorType, Compression, Encoder, Filter};

use crate::render::{
    Rgb,
    image::{Image, Region},
};

/// A picture as a PNG file.
pub fn file(image: &Image) -> Vec<u8> {
    opaque(image, image.whole(), |encoder| {
        encoder.set_compression(Compression::Balanced);
        // This also tells a figure from the pictures of an unsealed handout, which may be replaced.
        _ = encoder.add_text_chunk("Software".to_owned(), "monte".to_owned());
    })
}

/// A region of a picture, encoded in as little time as may be.
pub(super) fn quick(image: &Image, region: Region) -> Vec<u8> {
    opaque(image, region, |encoder| encoder.set_compression(Compression::Fast))
}

fn opaque(image: &Image, region: Region, describe: impl FnOnce(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut channels = vec![[0; 3]; region.width * region.height];
    for (to, from) in channels.chunks_mut(region.width).zip(image.rows(region)) {
        to.iter_mut().zip(from).for_each(|(to, &pixel)| *to = Rgb::from(pixel).0);
    }
    encode(region.width, region.height, channels.as_flattened(), |encoder| {
        encoder.set_color(ColorType::Rgb);
        describe(encoder);
        encoder.set_filter(Filter::Up);
    })
}

/// One colour, with an opacity for each pixel.
pub(in crate::render) fn tint(width: usize, height: usize, opacities: &[u8], colour: Rgb) -> Vec<u8> {
    encode(width, height, opacities, |encoder| {
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(colour.0.repeat(256));
        encoder.set_trns(Vec::from_iter(0..=u8::MAX));
        encoder.set_filter(Filter::Up);
    })
}

fn encode(width: usize, height: usize, data: &[u8], describe: impl FnOnce(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width as u32, height as u32);
    describe(&mut encoder);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(data));
    written.expect("a picture has at least one pixel, and memory takes every write");
    bytes
}
