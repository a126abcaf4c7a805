//! Misuse of the derive points at the offending token and says how to fix it.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
