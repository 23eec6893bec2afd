//! A handout's web page: the slides as far as their questions, and at the back the answers.

use std::fmt::{Result, Write};

use crate::{
    figure::{Phrase, number},
    lesson::{Beat, Board, Choice, Lesson, Slide},
    render::vector::Escaped,
    stage::{Cue, Stage},
};

const STYLE: &str = "\
body { font: 1.05rem/1.5 Georgia, serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #16181d }
h1, h2, h3 { font-family: system-ui, sans-serif; break-after: avoid }
h2, h3 { margin-top: 3rem }
#answers { break-before: page; margin-top: 100vh }
figure { margin: 1.5rem 0; break-inside: avoid }
img { width: 100%; border: 1px solid #d5d8de }
p, figcaption { white-space: pre-wrap }
pre, .notes { background: #f3f4f6; padding: 1rem; overflow-x: auto }
td { padding: 0.2rem 0.3rem; vertical-align: top }
td:first-child { text-align: right }
td:last-child { padding-left: 2rem; color: #555b66 }
.try, .ask { border-left: 3px solid #5b21b6; padding-left: 1rem }
@media print { nav { display: none } #answers { margin-top: 0 } }
";

/// One beat on the page.
pub struct Entry {
    /// The beat at the step that is shown.
    pub stage: Stage,
    /// The name of its picture, if it has one.
    pub picture: Option<String>,
    /// Whether it stands among the answers.
    pub is_at_back: bool,
}

/// The page, from the entries of each slide.
pub fn page(lesson: &Lesson, slides: &[Vec<Entry>], with_answers: bool) -> anyhow::Result<String> {
    let (mut contents, mut front, mut back) = (String::new(), String::new(), String::new());
    for ((slide, entries), number) in lesson.slides.iter().zip(slides).zip(1..) {
        let title = Escaped(&slide.title);
        writeln!(contents, r##"<li><a href="#slide-{number}">{title}</a></li>"##)?;
        writeln!(front, r#"<h2 id="slide-{number}">{number}. {title}</h2>"#)?;
        let (late, early): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_at_back);
        beats(&mut front, &early)?;
        let Some(last) = entries.last().map(|entry| &entry.stage) else { continue };
        let filled = |text: &str| marked_up(&last.figures().fill(text));
        // A later question is put without its picture, which would answer an earlier one.
        for stage in late.iter().map(|entry| &entry.stage) {
            let is_new = |cue: &&Cue| cue.place.beat >= early.len() && cue.beat().asks_at(cue.place.beat);
            if let Some(cue) = stage.cue.as_ref().filter(is_new) {
                question(&mut front, cue.beat(), |text| marked_up(&stage.figures().fill(text)))?;
            }
        }
        if with_answers && !late.is_empty() {
            writeln!(front, r##"<nav><a href="#answer-{number}">To the answer</a></nav>"##)?;
            writeln!(back, r##"<h3 id="answer-{number}"><a href="#slide-{number}">{number}</a>. {title}</h3>"##)?;
            beats(&mut back, &late)?;
        }
        if with_answers || late.is_empty() {
            remarks(if late.is_empty() { &mut front } else { &mut back }, slide, with_answers, filled)?;
        }
        paragraph(&mut front, "try", "<b>Try:</b> ", &filled(&slide.exercise))?;
    }
    let title = Escaped(&lesson.title);
    let answers = if back.is_empty() { "" } else { "<h2 id=\"answers\">Answers</h2>\n" };
    Ok(format!(
        "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>{title}</h1>\n<nav><ol>\n{contents}</ol></nav>\n{front}{answers}{back}</body>\n</html>\n"
    ))
}

/// Some beats of one slide. A board is written once, as the last of them leaves it.
fn beats(html: &mut String, entries: &[&Entry]) -> Result {
    let last = entries.last().and_then(|entry| entry.stage.cue.as_ref()?.beat().board.as_ref());
    last.into_iter().try_for_each(|last| board(html, last))?;
    let mut said = String::new();
    for Entry { stage, picture, is_at_back } in entries {
        let Some(cue) = &stage.cue else { continue };
        let (beat, figures) = (cue.beat(), stage.figures());
        let filled = |text: &str| marked_up(&figures.fill(text));
        let caption = filled(&beat.caption);
        let fresh = if caption == said { "" } else { &caption };
        match picture {
            Some(name) => writeln!(
                html,
                r#"<figure><img src="{name}.svg" alt="{}"><figcaption>{fresh}</figcaption></figure>"#,
                Escaped(&description(stage, *is_at_back || !cue.slide().has_answers()))
            )?,
            None => paragraph(html, "caption", "", fresh)?,
        }
        if *is_at_back && beat.reveals {
            paragraph(html, "ask", "", &filled(&beat.ask))?;
            paragraph(html, "answer", "<b>Answer:</b> ", &filled(&beat.answer))?;
            let verdict = |choice: &Choice| if choice.right { "Right." } else { "Wrong." };
            let judged = |it: &Choice| format!("{} — <b>{}</b> {}", filled(&it.text), verdict(it), filled(&it.why));
            list(html, r#"ol type="A""#, beat.choices.iter().map(judged))?;
        } else if !is_at_back && beat.asks_at(cue.place.beat) {
            question(html, beat, filled)?;
        }
        said = caption;
    }
    Ok(())
}

/// What a picture shows, for those who cannot see it. The view's own sentence may answer a question.
fn description(stage: &Stage, may_tell: bool) -> String {
    let (about, step) = (stage.about(), number::count(stage.run.step));
    let sentence = if may_tell { stage.run.scene.sentence(stage.shown()) } else { Phrase::default() };
    let view = stage.score.setup.entry.views().get(stage.camera.view).map_or("", |&(name, _)| name);
    format!("{} (the {view} view, at {} {step}) {sentence}", stage.title(), about.unit).trim_end().to_owned()
}

fn question(html: &mut String, beat: &Beat, filled: impl Fn(&str) -> String) -> Result {
    paragraph(html, "ask", "<b>Question:</b> ", &filled(&beat.ask))?;
    list(html, r#"ol type="A""#, beat.choices.iter().map(|choice| filled(&choice.text)))
}

/// The fuller explanation, and perhaps the lecturer's notes.
fn remarks(html: &mut String, slide: &Slide, with_notes: bool, filled: impl Fn(&str) -> String) -> Result {
    paragraph(html, "more", "", &filled(&slide.more))?;
    let mut notes = slide.beats.iter().filter(|_| with_notes);
    notes.try_for_each(|beat| paragraph(html, "notes", "<b>Notes:</b> ", &lines(&beat.notes, "<br>")))
}

fn board(html: &mut String, board: &Board) -> Result {
    match board {
        Board::Subtitle(text) => paragraph(html, "subtitle", "", &lines(text, "<br>")),
        Board::List(items) => list(html, "ul", items.iter().map(|item| lines(item, "<br>"))),
        Board::Listing(text) => writeln!(html, "<pre><code>{}</code></pre>", lines(text, "\n")),
        Board::Derivation(equations) => {
            writeln!(html, "<table>")?;
            for equation in equations {
                let [left, right, reason] = [equation.sides().0, equation.sides().1, &equation.reason].map(Escaped);
                writeln!(html, "<tr><td>{left}</td><td>{right}</td><td>{reason}</td></tr>")?;
            }
            writeln!(html, "</table>")
        }
    }
}

fn paragraph(html: &mut String, class: &str, label: &str, text: &str) -> Result {
    if text.is_empty() { Ok(()) } else { writeln!(html, r#"<p class="{class}">{label}{text}</p>"#) }
}

fn list(html: &mut String, tag: &str, items: impl Iterator<Item = String>) -> Result {
    let items: String = items.map(|item| format!("<li>{item}</li>\n")).collect();
    if items.is_empty() { Ok(()) } else { writeln!(html, "<{tag}>\n{items}</{}>", &tag[..2]) }
}

/// A text escaped, with `ending` between its lines.
fn lines(text: &str, ending: &str) -> String {
    text.split('\n').map(|line| Escaped(line).to_string()).collect::<Vec<_>>().join(ending)
}

fn marked_up(phrase: &Phrase) -> String {
    let spans = phrase.0.iter().map(|span| (lines(&span.text, "<br>"), span.bold));
    spans.map(|(text, bold)| if bold { format!("<b>{text}</b>") } else { text }).collect()
}
