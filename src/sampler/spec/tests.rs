use proptest::prelude::*;

use super::*;

fn spec(text: &str) -> Spec {
    text.parse().unwrap()
}

#[test]
fn a_spec_prints_as_typed_and_reads_as_people_type() {
    let loose = spec(" RWM: Scale = 0.5 , thin=1e1, ");
    assert_eq!(loose.to_string(), "RWM: Scale = 0.5 , thin=1e1,");
    assert_eq!((loose.name(), loose.knob().unwrap().1, loose.schedule().thin), ("rwm", 0.5, 10));
    assert_eq!(spec("ugly:hastings=on").mistake(), None);
    assert_eq!(spec("ugly:hastings=OFF").mistake(), Some("the Hastings ratio is left out"));
}

#[test]
fn each_error_names_the_cause_and_the_mend() {
    for (text, message) in [
        ("nust", "unknown sampler 'nust' (did you mean 'nuts'?); choose from ugly, bad, good,"),
        ("rwm:scal=2", "sampler rwm: unknown option 'scal' (did you mean 'scale'?)"),
        ("rwm:2", "write each option as key=value, not '2'; its keys are scale,"),
        ("rwm:scale=0", "scale must be a number from 1e-9 to 1e9, not '0'"),
        ("rwm:thin=2.5", "thin must be a whole number from 1 to 1000, not '2.5'"),
        ("rwm:scale=1,scale=2", "scale is given twice"),
        ("mala:hastings=no", "hastings must be on or off, not 'no'"),
        ("bad:hastings=off", "bad has no option hastings; it belongs to ugly, independence,"),
    ] {
        let error = text.parse::<Spec>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_knob_climbs_a_ladder_of_round_values_and_returns_to_what_was_typed() {
    let turned = |text, notches| spec(text).turned(notches).unwrap().to_string();
    assert_eq!(turned("bad", 1), "bad:scale=1.5");
    assert_eq!(turned("bad", -2), "bad:scale=0.5");
    assert_eq!(turned("rwm", 2), "rwm:times=2");
    assert_eq!(turned("rwm:scale=1.30,thin=2", -1), "rwm:scale=1,thin=2");
    assert_eq!(turned("stretch", -5), "stretch:a=1.5");
    assert_eq!(turned("bad", i32::MAX), "bad:scale=1e9");
    assert_eq!([turned("bad:scale=1.5", -1), turned("nuts:step=0.2", 1)], ["bad", "nuts"]);
    assert_eq!(spec("gibbs").turned(1), None);
    for original in catalogue().iter().map(Spec::from).chain([spec("rwm:scale=1.30")]) {
        if let Some(up) = original.turned(1) {
            assert_ne!(up, original);
            assert_eq!(up.turned(-2).unwrap().turned(1).unwrap(), original);
        }
    }
}

#[test]
fn every_entry_is_described_at_every_width() {
    for entry in catalogue().iter() {
        let widths: Vec<_> = Spec::from(entry).wordings().iter().map(|wording| wording.chars().count()).collect();
        assert!(widths.is_sorted_by(|a, b| a > b) && widths[0] <= 57 && widths[widths.len() - 1] <= 19, "{entry:?}");
        assert_eq!(entry.explanation.split(". ").count(), 2, "{}", entry.name);
        assert!(entry.knobs.iter().all(|knob| entry.keys.contains(knob)), "{}", entry.name);
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_text_is_read_or_refused_and_stays_printable(
        text in r"(rwm|hmc|.{0,3}):?((scale|steps|thin|.{0,2})=?(-?[0-9]{1,3}(e-?[0-9]{1,3})?|nan|[\s\S]{0,2}),?){0,3}",
        notches in -99..99,
    ) {
        let printed = match text.parse::<Spec>() {
            Ok(spec) => {
                let turned = spec.turned(notches).unwrap_or(spec);
                prop_assert_eq!(turned.to_string().parse(), Ok(turned.clone()));
                turned.to_string()
            }
            Err(error) => error.to_string(),
        };
        prop_assert!(!printed.contains(char::is_control));
    }
}
