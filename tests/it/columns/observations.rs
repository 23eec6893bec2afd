//! Row ids, categories and unused columns among observations.

use monte::table::{
    Table,
    observations::{Formula, Reading, regression},
};

use super::{assert_has, assert_refused, file};
use crate::{
    data_scenes::{Folder, lane},
    show::Show,
};

fn fit(text: &str, predictors: &[&str]) -> Result<Reading<monte::model::logistic::Data>, String> {
    let predictors: Vec<_> = predictors.iter().map(|&name| name.to_owned()).collect();
    let formula = Formula { response: Some("y"), trials: None, predictors: &predictors, wanted: &[] };
    regression(&Table::parse("f.csv", text.as_bytes()).unwrap(), formula).map_err(|error| error.to_string())
}

/// The names of the predictors, and the line on the columns.
#[track_caller]
fn model(text: &str, predictors: &[&str]) -> (String, String) {
    let reading = fit(text, predictors).unwrap();
    let names: Vec<_> = reading.data.predictors.iter().map(|predictor| &predictor.name[..]).collect();
    (names.join(" "), reading.roles.line().unwrap_or_default())
}

/// Thirty rows of a column, an age and an outcome.
fn beside_age(name: &str, cell: impl Fn(usize) -> String) -> String {
    file(&format!("{name},age,y"), 30, |row| format!("{},{},{}", cell(row), 20 + row * 7 % 31, row % 3 % 2))
}

#[test]
fn brackets_and_separate_accents_do_not_change_the_model_unasked() {
    let losses = beside_age("profit", |row| if row % 3 == 0 { format!("{row}.5") } else { format!("({row}.5)") });
    assert_refused(fit(&losses, &[]), "row 3, column 'profit': '(1.5)' may be negative");
    let debts = beside_age("profit", |row| format!("{}.5-", row / 2));
    assert_refused(fit(&debts, &["profit"]), "'0.5-' may be negative");
    let sides = beside_age("co\u{302}te\u{301}", |row| ["pré", "pre\u{301}", "sud", "sud"][row % 4].into());
    assert_eq!(model(&sides, &["côté"]).0, "côté");
}

#[test]
fn a_row_id_is_no_predictor() {
    let (doses, dead) = ([1.0, 1.5, 2.5, 3.0, 4.5, 5.0, 7.0, 8.0], [1, 3, 4, 8, 11, 15, 17, 19]);
    let folder = Folder::new();
    let path = folder
        .file("f.csv", &file("rownames,dose,n,dead", 8, |row| format!("{},{},20,{}", row + 1, doses[row], dead[row])));
    let lane = lane(&["logistic", "--data", &path, "--response", "dead", "--trials", "n", "--steps", "10"]);
    assert!(
        (lane["estimates"]["dose"]["mle"].as_f64().unwrap() - 0.738).abs() < 5e-4
            && lane["estimates"]["rownames"].is_null()
    );
    let screen = Show::at("logistic", &format!("'data={path}' response=dead trials=n"), 10).screen(80, 24);
    assert_has(&screen, "set aside: rownames (row id)");

    type Cell = fn(usize) -> usize;
    let ids: [(&str, Cell); 6] = [
        ("X", |row| row + 1),
        ("Nummer", |row| row + 1),
        ("obs", |row| row * row),
        ("PassengerId", |row| 900 - 3 * row),
        ("subject", |row| row / 3),
        ("patient_id", |row| row * 17 % 30),
    ];
    for (name, id) in ids {
        let text = beside_age(name, |row| id(row).to_string());
        let (predictors, told) = model(&text, &[]);
        assert_eq!(
            (&predictors[..], told),
            ("age", format!("set aside: {name} (row id); --predictor NAME overrules this"))
        );
        assert_eq!(model(&text, &[name]).0, name);
    }
}

#[test]
fn a_predictor_may_rise_evenly_or_have_a_name_like_an_ids() {
    type Cell = fn(usize) -> usize;
    let predictors: [(&str, Cell); 7] = [
        ("dose", |row| row + 1),
        ("year", |row| 1990 + row),
        ("index", |row| row * 5 % 11),
        ("weight", |row| 60 + row * 5 % 11),
        ("n", |row| row % 4),
        ("acid", |row| row % 5),
        ("patient", |row| row % 2),
    ];
    for (name, value) in predictors {
        assert_eq!(model(&beside_age(name, |row| value(row).to_string()), &[]).0, format!("{name} age"));
    }
    let short = file("Stufe,age,y", 8, |row| format!("{},{},{}", row + 1, row * 7 % 5, row % 2));
    assert_has(
        &model(&short, &[]).1,
        "Stufe is used, though it counts the rows (if it is an id, name the others with --predictor)",
    );
    assert_eq!(model(&file("X,y", 30, |row| format!("{},{}", row + 1, row % 2)), &[]), ("X".into(), String::new()));
}

#[test]
fn an_unused_column_is_set_aside_but_a_slip_is_named() {
    type Cell = fn(usize) -> String;
    let unused: [(Cell, &str); 6] = [
        (|_| String::new(), "empty"),
        (|row| if row == 4 { "2".into() } else { String::new() }, "mostly empty"),
        (|_| "2024".into(), "constant"),
        (|row| if row == 1 { "B-77".into() } else { (1000 + row * 37 % 100).to_string() }, "text"),
        (|row| format!("{}/3/2024", row + 1), "text"),
        (|row| if row % 10 == 0 { "M" } else { "F" }.into(), "category"),
    ];
    for (cell, role) in unused {
        let text = beside_age("other", cell);
        let reading = regression(&Table::parse("f", text.as_bytes()).unwrap(), Formula::default()).unwrap();
        assert_eq!((reading.data.predictors.len(), reading.data.trials.len(), reading.notes.len()), (1, 30, 0));
        assert_has(&reading.roles.line().unwrap(), &format!("set aside: other ({role})"));
    }
    for slip in ["about 5", "#DIV/0!", "3O", "<5"] {
        let text = beside_age("x", |row| if row == 2 { slip.into() } else { (row % 7).to_string() });
        assert_refused(fit(&text, &[]), &format!("row 4, column 'x': '{slip}' is not a number"));
    }
    assert_refused(fit(&beside_age("day", unused[4].0), &["day"]), "too many values for a category");
}

#[test]
fn a_category_is_coded_and_its_levels_are_named() {
    let two = "y,side\n0,left\n1,Right\n0,right\n1,LEFT\n1,NA\n";
    let reading = fit(two, &["side"]).unwrap();
    assert_eq!((&reading.data.predictors[0].values, reading.left_out), (&vec![0.0, 1.0, 1.0, 0.0], 1));
    assert_eq!(model(two, &["side"]), ("side".into(), "side reads 'right' as 'Right', 'LEFT' as 'left' (rename a level that differs); side is 1 for Right (0 for left)".into()));

    // Amber comes first, but only in a row that is left out.
    let many = "y,colour\nNA,amber\n0,red\n1,blue\n0,green\n1,red\n1,green\n0,blue\n";
    let (names, told) = model(many, &["colour"]);
    assert_eq!(names, "colour[green] colour[red]");
    assert_has(&told, "an indicator for each level but blue");
    let mut indicators = fit(many, &["colour"]).unwrap().data.predictors;
    assert_eq!(indicators[1].values, [1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    // Choosing the plotted predictor names them all again, in another order.
    indicators.reverse();
    assert_eq!(fit(many, &["colour[red]", "colour[green]"]).unwrap().data.predictors, indicators);
    assert_refused(fit(many, &["colour[rde]"]), "did you mean 'red'?");
    assert_refused(fit(many, &["colour", "colour[red]"]), "named twice");
    assert_has(&fit(&format!("{many}1,gren\n"), &["colour"]).unwrap().notes[0], "only one row has colour 'gren'");

    let words = fit("y,x\ndied,1\nsurvived,3\ndied,2\n", &[]).unwrap();
    assert_eq!(words.data.successes, [0.0, 1.0, 0.0]);
    assert_has(&words.roles.line().unwrap(), "y is 1 for survived");
}

#[test]
fn levels_that_differ_in_case_are_merged_aloud_unless_the_case_is_their_meaning() {
    let coded = |levels: &[&str], predictors: &[&str]| {
        model(&file("y,g", 60, |row| format!("{},{}", row % 7 % 2, levels[row % levels.len()])), predictors)
    };
    let (names, told) = coded(&["A", "a", "B"], &["g"]);
    assert!(names == "g" && told.contains("g reads 'a' as 'A'"), "{told}");
    assert_eq!(coded(&["Yes", "yes", "YES", "no"], &["g"]).0, "g");
    assert_eq!(coded(&["AA", "Aa", "aa"], &["g"]).0, "g[Aa] g[aa]");
    assert_eq!(coded(&["AA", "Aa", "aa"], &["g[AA]", "g[aa]"]).0, "g[AA] g[aa]");
    assert_has(&coded(&["R", "r"], &["g"]).1, "g is 1 for r");
}
