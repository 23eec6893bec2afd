//! Nothing is lost: what a run may write, and what it refuses before any work.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Output},
};

use clap::ValueHint;
use monte::scene::CATALOGUE;

/// More steps than any test could wait for, so a run that ends has not begun them.
const ENDLESS: &str = "--steps 1e14";
const DOSES: &str = "dose,dead\n1,0\n2,0\n3,1\n4,0\n5,1\n6,1\n";

/// A folder for `monte` to run in. It starts with some data, and a lesson that reads them on its second slide.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir(desk.path("sub")).unwrap();
        desk.put("doses.txt", DOSES);
        let slides = "[[slide]]\nscene = 'compare'\nstep = 9\n[[slide]]\nscene = 'logistic'\n";
        desk.put("talk.txt", format!("format = 1\n{slides}settings = {{ data = 'doses.txt', response = 'dead' }}\n"));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = crate::cli::command(&line.split(' ').collect::<Vec<_>>());
        command.current_dir(self.0.path());
        command
    }

    /// What a run that succeeds prints.
    #[track_caller]
    fn runs(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        self.refuses_command(&mut self.command(line), cause);
    }

    /// The run is refused for this cause, and leaves every file as it was.
    #[track_caller]
    fn refuses_command(&self, command: &mut Command, cause: &str) {
        let before = contents(self.0.path());
        let Output { status, stdout, stderr } = command.output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && stdout.is_empty() && message.contains(cause), "{command:?}: {message}");
        assert!(contents(self.0.path()) == before, "{command:?} changed a file");
    }
}

/// Everything under a folder, with the bytes of each plain file.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let kind = entry.file_type().unwrap();
        if kind.is_dir() {
            found.extend(contents(&entry.path()));
        }
        found.insert(entry.path(), kind.is_file().then(|| fs::read(entry.path()).unwrap()));
    }
    found
}

const READS: &str = "which this run reads";

#[test]
fn no_spelling_of_a_data_file_is_overwritten() {
    let desk = Desk::new();
    fs::hard_link(desk.path("doses.txt"), desk.path("hard.txt")).unwrap();
    let mut spellings = vec!["doses.txt", "./doses.txt", "sub/../doses.txt", "hard.txt"];
    spellings.extend(desk.path("DOSES.TXT").exists().then_some("DOSES.TXT"));
    #[cfg(unix)]
    {
        [("soft.txt", "doses.txt"), ("sub/twice.txt", "../soft.txt"), ("sub/up", "..")]
            .into_iter()
            .for_each(|(name, target)| desk.link(name, target));
        spellings.extend(["soft.txt", "sub/twice.txt", "sub/up/doses.txt", "sub/up/sub/../doses.txt"]);
    }
    let run = format!("logistic --response dead {ENDLESS}");
    for spelling in spellings {
        desk.refuses(&format!("{run} --data doses.txt --draws {spelling}"), READS);
        desk.refuses(&format!("{run} --data {spelling} --render doses.txt"), READS);
    }
    desk.refuses_command(desk.command(&format!("{run} --data doses.txt --draws")).arg(desk.path("doses.txt")), READS);
    desk.runs("logistic --response dead --steps 9 --data doses.txt --draws sub/doses.txt");
}

#[test]
fn every_file_that_a_run_reads_is_kept() {
    let desk = Desk::new();
    desk.put("other.txt", DOSES);
    desk.refuses("diagnose other.txt doses.txt --render doses.txt", READS);
    desk.refuses("gaussian --data doses.txt --draws doses.txt", READS);
    for file in ["doses.txt", "other.txt"] {
        desk.refuses(&format!("logistic --data doses.txt --edit 5:data=other.txt --draws {file}"), READS);
    }
    for file in ["talk.txt", "doses.txt"] {
        desk.refuses(&format!("play talk.txt --slide 1 --draws {file}"), READS);
        desk.refuses(&format!("play sub/../talk.txt --render {file}"), READS);
    }
    // The slide shows the other file, but the lesson would not load without the first.
    desk.put("talk.txt", [&desk.get("talk.txt")[..], b"set = { data = 'other.txt' }\n"].concat());
    for file in ["doses.txt", "other.txt"] {
        desk.refuses(&format!("play talk.txt --draws {file}"), READS);
    }
    let appended = File::options().append(true).open(desk.path("doses.txt")).unwrap();
    desk.refuses_command(desk.command("logistic --data doses.txt --report").stdout(appended), READS);
}

#[test]
fn every_option_that_takes_a_file_says_so() {
    for entry in CATALOGUE.iter() {
        for option in entry.command().get_arguments() {
            let takes_file = option.get_value_names().unwrap_or_default().iter().any(|name| name.contains("FILE"));
            assert!(!takes_file || option.get_value_hint() == ValueHint::FilePath, "{option} would be unprotected");
        }
    }
}

#[test]
fn a_saved_moment_keeps_its_lesson_and_its_data() {
    let desk = Desk::new();
    let settings =
        format!("data={} response=dead", shlex::try_quote(desk.path("doses.txt").to_str().unwrap()).unwrap());
    let show = crate::show::Show::at("logistic", &settings, 3);
    let stage = show.0.stage();
    let save = || monte::export::save_moment(&stage, Default::default(), desk.0.path());
    desk.put("monte-logistic-3", "someone's");
    // Saves that finish together still get a folder each.
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| save().unwrap())));
    assert_eq!(desk.get("monte-logistic-3"), b"someone's");
    for (copy, file) in [(2, "lesson.toml"), (3, "data/1/doses.txt"), (4, "data/1/doses.txt")] {
        desk.refuses(&format!("play monte-logistic-3-{copy} --draws monte-logistic-3-{copy}/{file}"), READS);
    }
    #[cfg(unix)]
    {
        fs::remove_file(desk.path("doses.txt")).unwrap();
        make_pipe(&desk.path("doses.txt"));
        let before = contents(desk.0.path());
        assert!(format!("{:#}", save().unwrap_err()).contains("through a pipe") && contents(desk.0.path()) == before);
    }
}

#[test]
fn two_outputs_never_share_a_file() {
    let desk = Desk::new();
    let clash = |draws: &str, picture: &str| {
        desk.refuses(&format!("{ENDLESS} --draws {draws} --render {picture}"), "name the same file");
    };
    fs::hard_link(desk.path("doses.txt"), desk.path("hard.txt")).unwrap();
    clash("new.txt", "new.txt");
    clash("new.txt", "sub/../new.txt");
    clash("doses.txt", "hard.txt");
    #[cfg(unix)]
    {
        [("dangling.txt", "new.txt"), ("sub/also.txt", "../dangling.txt"), ("here", ".")]
            .into_iter()
            .for_each(|(name, target)| desk.link(name, target));
        clash("dangling.txt", "new.txt");
        clash("new.txt", "sub/also.txt");
        clash("sub/also.txt", "dangling.txt");
        clash("here/new.txt", "new.txt");
    }
    let report = File::create(desk.path("report.txt")).unwrap();
    desk.refuses_command(desk.command("--json --draws report.txt").stdout(report), "standard output");

    desk.runs("--steps 200 --draws same.txt --render sub/same.txt");
    if desk.path("DOSES.TXT").exists() {
        clash("New.txt", "new.txt");
    } else {
        desk.runs("--steps 200 --draws New.txt --render new.txt");
        assert!(desk.get("New.txt").starts_with(b"lane,") && desk.get("new.txt") == desk.get("sub/same.txt"));
    }
}

#[test]
fn a_path_that_cannot_be_written_is_refused_at_once() {
    let desk = Desk::new();
    fs::create_dir(desk.path("folder.png")).unwrap();
    desk.put("kept.png", "protected");
    let mut permissions = fs::metadata(desk.path("kept.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("kept.png"), permissions).unwrap();
    let long = format!("{}.png", "x".repeat(300));
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut cases = vec![
        ("nodir/x.png", "there is no folder nodir"),
        ("folder.png", "it is a folder"),
        ("new.png/", "it names a folder"),
        ("kept.png", "it is read-only"),
        ("doses.txt/x.png", "cannot write doses.txt/x.png"),
        (&long, "cannot write xxx"),
    ];
    #[cfg(unix)]
    {
        desk.link("astray.png", "nodir/x.png");
        desk.link("loop.png", "loop.png");
        cases.extend([("astray.png", "there is no folder"), ("loop.png", "symbolic links")]);
    }
    for (path, cause) in cases {
        desk.refuses(&format!("{ENDLESS} --draws fine.csv --render {path}"), cause);
        desk.refuses(&format!("{ENDLESS} --draws {path} --render fine.gif"), cause);
    }
    desk.refuses(&format!("{ENDLESS} --draws fine.csv --render x.jpg"), ".svg, .png, .gif or .txt");
}

#[cfg(unix)]
#[test]
fn a_folder_without_permission_is_refused_at_once() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};
    let (desk, elsewhere) = (Desk::new(), tempfile::tempdir().unwrap());
    for (folder, mode) in [(desk.0.path(), 0o755), (elsewhere.path(), 0o755), (&desk.path("sub"), 0o555)] {
        fs::set_permissions(folder, fs::Permissions::from_mode(mode)).unwrap();
    }
    // Root may write anywhere, so it gives a copy of the program to a user who may not.
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_monte")).arg(elsewhere.path()).status().unwrap().success());
    for line in [&format!("{ENDLESS} --render sub/x.png")[..], "play talk.txt --render sub"] {
        let mut command = Command::new(elsewhere.path().join("monte"));
        command.args(line.split(' ')).current_dir(desk.0.path());
        if rustix::process::geteuid().is_root() {
            command.uid(65534);
        }
        desk.refuses_command(&mut command, "no file can be made in sub: permission denied");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_stays_and_its_target_is_written() {
    let desk = Desk::new();
    desk.put("sub/old.csv", "older draws");
    for (link, target) in [("to-old.csv", "sub/old.csv"), ("to-new.csv", "sub/new.csv")] {
        desk.link(link, target);
        desk.runs(&format!("--steps 200 --draws {link}"));
        assert!(desk.path(link).is_symlink() && desk.get(target).starts_with(b"lane,"));
    }
}

#[cfg(unix)]
fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[cfg(unix)]
#[test]
fn devices_pipes_and_open_files_are_written_to_and_never_replaced() {
    let desk = Desk::new();
    let draws = desk.runs("--steps 200 --draws -");
    assert_eq!(desk.runs("--steps 200 --draws /dev/stdout"), draws);
    assert_eq!(desk.runs("play talk.txt --render /dev/stdout"), desk.runs("play talk.txt --render -"));
    desk.refuses("--draws /dev/stdout --json", "standard output");
    desk.refuses("--draws - --render /dev/stdout", "standard output");
    let mut unheard = desk.command("--steps 200 --draws /dev/null --render /dev/null --json");
    assert!(unheard.stdout(std::process::Stdio::null()).status().unwrap().success());

    desk.put("log", "earlier\n");
    let log = || File::options().append(true).open(desk.path("log")).unwrap();
    assert!(desk.command("--steps 200 --draws /dev/stdout").stdout(log()).status().unwrap().success());
    assert!(desk.command("--steps 200 --draws /dev/stderr").stderr(log()).status().unwrap().success());
    assert_eq!(desk.get("log"), format!("earlier\n{draws}{draws}").as_bytes());
    let doses = File::open(desk.path("doses.txt")).unwrap();
    desk.refuses_command(desk.command("logistic --data /dev/stdin --draws doses.txt").stdin(doses), READS);

    make_pipe(&desk.path("pipe"));
    desk.refuses("--draws pipe --render ./pipe", "name the same file");
    let mut writer = desk.command("--steps 200 --draws pipe").spawn().unwrap();
    assert_eq!(desk.get("pipe"), draws.as_bytes());
    assert!(writer.wait().unwrap().success());
}

const HANDOUT: &str = "play two.toml --screen 14x8 --render site";
const THEIRS: &str = "which monte did not write or which has been changed since";
const FILES: [&str; 5] = ["index.html", "slide-01-1.svg", "slide-01-1.png", "slide-01-2.svg", "slide-01-2.png"];

/// A desk with a lesson of two beats, and an empty folder for its handout.
fn lecturers_desk() -> Desk {
    let desk = Desk::new();
    desk.put("two.toml", "format = 1\n[[slide]]\nscene = 'coin'\nstep = 7\n[[slide.beat]]\nrun-to = 8\n");
    fs::create_dir(desk.path("site")).unwrap();
    desk
}

/// Makes each file of the handout someone else's in turn, in several ways, and sees that it is kept.
fn what_users_put_in_its_place_is_kept(desk: &Desk) {
    desk.runs("coin --steps 7 --screen 14x8 --render figure.svg");
    desk.runs("coin --steps 7 --screen 14x8 --render figure.png");
    for name in FILES.map(|name| format!("site/{name}")) {
        let (ours, ending) = (desk.get(&name), name.rsplit('.').next().unwrap());
        let edited = |from, to: &str| String::from_utf8(ours.clone()).unwrap().replacen(from, to, 1).into_bytes();
        let mut theirs = vec![Vec::new(), b"someone's".to_vec(), [&ours[..], b"more"].concat()];
        theirs.extend(match ending {
            "html" => [edited("<nav>", "<p>Homework</p>\n<nav>"), edited("Georgia", "Palatino")],
            "svg" => [edited("</defs>\n", "</defs>\n<text x=\"9\">Look</text>\n"), desk.get("figure.svg")],
            _ => [resaved(&ours), desk.get("figure.png")],
        });
        for file in theirs {
            desk.put(&name, file);
            desk.refuses(HANDOUT, &format!("{}, {THEIRS}", &name["site/".len()..]));
        }
        desk.put(&name, ours);
    }
}

/// The same pixels, as another program would save them.
fn resaved(file: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let (mut pixels, mut saved) = (vec![0; reader.output_buffer_size().unwrap()], Vec::new());
    let frame = reader.next_frame(&mut pixels).unwrap();
    let mut encoder = png::Encoder::new(&mut saved, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    saved
}

#[test]
fn a_handout_replaces_a_handout_and_nothing_else() {
    let desk = lecturers_desk();
    desk.put("site/notes.html", "someone's");
    desk.runs(&format!("{HANDOUT} --theme dark"));
    let dark = FILES.map(|name| desk.get(&format!("site/{name}")));
    what_users_put_in_its_place_is_kept(&desk);
    desk.put("site/slide-01-1.svg", &dark[3]);
    desk.refuses(HANDOUT, THEIRS);
    desk.refuses("play two.toml --render sub/../site/", THEIRS);

    // As after a run that was cut short.
    fs::remove_file(desk.path("site/slide-01-1.svg")).unwrap();
    fs::remove_file(desk.path("site/index.html")).unwrap();
    desk.runs(HANDOUT);
    assert!(FILES.iter().zip(&dark).skip(1).all(|(name, dark)| desk.get(&format!("site/{name}")) != *dark));
    assert_eq!(desk.get("site/notes.html"), b"someone's");
}

#[test]
fn a_handout_of_the_first_release_is_replaced_too() {
    let desk = lecturers_desk();
    let stored =
        |name| fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/handout-0.1.0").join(name)).unwrap();
    FILES.into_iter().for_each(|name| desk.put(&format!("site/{name}"), stored(name)));
    what_users_put_in_its_place_is_kept(&desk);
    desk.runs(HANDOUT);
    assert!(FILES.into_iter().all(|name| desk.get(&format!("site/{name}")) != stored(name)));
}

#[test]
fn whatever_is_in_a_handouts_way_is_named() {
    let desk = lecturers_desk();
    desk.put("notes", "someone's");
    desk.refuses("play two.toml --render notes", "notes is in the way");
    desk.refuses("play two.toml --render notes/site", "cannot make the folder");
    fs::copy(desk.path("two.toml"), desk.path("sub/index.html")).unwrap();
    desk.refuses("play sub/index.html --render sub", THEIRS);
    fs::create_dir(desk.path("site/slide-01-2.png")).unwrap();
    desk.refuses(HANDOUT, THEIRS);
    #[cfg(unix)]
    for target in ["../notes", "../nothing"] {
        desk.link("site/index.html", target);
        desk.refuses(HANDOUT, &format!("index.html, {THEIRS}"));
        fs::remove_file(desk.path("site/index.html")).unwrap();
    }
}
