//! The conformance suite passes sound adapters, and names what is wrong with broken ones.

mod broken;
mod files;
#[cfg(feature = "bevy")]
mod on_bevy;
mod on_hecs;
#[cfg(feature = "shipyard")]
mod on_shipyard;
mod on_slot_map;

use broken::{Flaw, broken_rule, broken_rule_of_timelines};
use recorder::conformance::{Rule, check, check_timelines};

#[test]
fn hecs_conforms() {
    assert_eq!(check::<on_hecs::Hecs>(), Ok(()));
    assert_eq!(check_timelines::<on_hecs::Hecs>(), Ok(()));
}

#[cfg(feature = "bevy")]
#[test]
fn bevy_conforms() {
    assert_eq!(check::<on_bevy::Bevy<false>>(), Ok(()));
    assert_eq!(check_timelines::<on_bevy::Bevy<false>>(), Ok(()));
}

#[cfg(feature = "bevy")]
#[test]
fn bevy_conforms_with_sparse_sets() {
    assert_eq!(check::<on_bevy::Bevy<true>>(), Ok(()));
    assert_eq!(check_timelines::<on_bevy::Bevy<true>>(), Ok(()));
}

#[cfg(feature = "shipyard")]
#[test]
fn shipyard_conforms() {
    assert_eq!(check::<on_shipyard::Shipyard>(), Ok(()));
    assert_eq!(check_timelines::<on_shipyard::Shipyard>(), Ok(()));
}

#[test]
fn a_slot_map_conforms() {
    assert_eq!(check::<on_slot_map::Slots>(), Ok(()));
    assert_eq!(check_timelines::<on_slot_map::Slots>(), Ok(()));
}

#[test]
fn the_broken_adapter_conforms_without_a_flaw() {
    assert_eq!((broken_rule(None), broken_rule_of_timelines(None)), (None, None));
}

#[test]
fn each_flaw_fails_by_the_rule_that_it_breaks() {
    for (flaw, rule) in [
        (Flaw::NeverWrites, Rule::Values),
        (Flaw::NeverRemoves, Rule::Components),
        (Flaw::NeverDespawns, Rule::Existence),
        (Flaw::KeepsNothing, Rule::UntrackedComponents),
        (Flaw::NeverForgets, Rule::Memory),
        (Flaw::IgnoresImmunity, Rule::Immunity),
        (Flaw::DeniesImmunity, Rule::Immunity),
        (Flaw::ContainsEverything, Rule::Control),
        (Flaw::RevivesOverOthers, Rule::Bystanders),
        (Flaw::NeverArranges, Rule::Order),
        (Flaw::LosesTheAllocator, Rule::Handles),
    ] {
        assert_eq!(broken_rule(Some(flaw)), Some(rule), "{flaw:?}");
    }
}

#[test]
fn flaws_show_in_timelines_too() {
    use Flaw::*;
    for flaw in [NeverWrites, NeverRemoves, NeverDespawns, KeepsNothing, NeverArranges] {
        assert_eq!(broken_rule_of_timelines(Some(flaw)), broken_rule(Some(flaw)), "{flaw:?}");
    }
}
