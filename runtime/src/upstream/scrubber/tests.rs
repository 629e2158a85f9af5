use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{REDACTED, Scrubber};

fn scrubber(secret: &str) -> Scrubber {
    let mut scrubber = Scrubber::default();
    scrubber.add(secret);
    scrubber
}

#[test]
fn a_secret_is_found_in_any_spelling() {
    let scrubber = scrubber("k3y/é+x y=😀");
    for spelling in [
        "k3y/é+x y=😀",
        "k3y%2F%C3%A9%2Bx%20y%3D%F0%9F%98%80",
        "k3y%2f%c3%a9%2bx+y%3d%f0%9f%98%80",
        "k3y%252Fé%252Bx y%253D😀",
        r"k3y\/\u00e9\u002Bx y\u003d\ud83d\ude00",
        r"\u006b3y\\\/\\u00E9+x y=\\ud83d\\ude00",
        "k3y&#x2F;&#233;&plus;x y&equals;😀",
        r"k3y\u0026#47;é&amp;#43;x y=😀",
        "azN5L8OpK3ggeT3wn5iA",
    ] {
        let text = format!("<{spelling}>");
        assert_eq!(scrubber.text(&text, false), format!("<{REDACTED}>"), "{spelling}");
    }
}

#[test]
fn a_secret_is_found_inside_longer_base64() {
    let secret = "planted???>>>secret";
    for prefix in ["", "a", "me", "me:"] {
        for engine in [BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD] {
            let text = engine.encode(format!("{prefix}{secret}!")).replace('/', "%2f");
            let masked = scrubber(secret).text(&text, false).into_owned();
            assert!(masked.contains(REDACTED) && masked.len() <= REDACTED.len() + 10, "{masked}");
        }
    }
}

#[test]
fn a_number_or_a_word_is_left_alone_in_good_data() {
    let json = r#"{"id":12345678,"ref":"12345678","key":"production","note":"in production"}"#;
    for secret in ["12345678", "production"] {
        assert_eq!(scrubber(secret).json(json, false), json);
        assert_eq!(scrubber(secret).text(json, false), json);
    }
}

#[test]
fn a_number_or_a_word_is_masked_after_a_label_and_in_errors() {
    for (json, is_error, expected) in [
        (r#"{"apiKey":"12345678"}"#, false, r#"{"apiKey":"*"}"#),
        (r#"{"token":12345678,"id":12345678}"#, false, r#"{"token":"*","id":12345678}"#),
        (r#"["Bearer 12345678","/a?key=12345678"]"#, false, r#"["Bearer *","/a?key=*"]"#),
        (r#"["bad\n12345678",12345678,"912345678"]"#, true, r#"["bad\n*",12345678,"912345678"]"#),
    ] {
        assert_eq!(scrubber("12345678").json(json, is_error).replace(REDACTED, "*"), expected);
    }
}

#[test]
fn a_secret_that_holds_another_gets_one_mark_of_its_own() {
    let mut scrubber = scrubber("inner-secret");
    scrubber.add_with_mark("the inner-secret here", "<sealed>");
    scrubber.add_with_mark("hunter2", "<short>");
    let masked = scrubber.text("the inner-secret here, inner-secret, hunter2, hunter22", false);
    assert_eq!(masked, format!("<sealed>, {REDACTED}, <short>, hunter22"));
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn masked_json_is_valid_and_holds_no_secret(
        secret in r#"[n1"\\%&:,é\n]{16,20}"#,
        noise in r#"[n1u"\\%&#;é\n]{0,8}"#,
    ) {
        let json = json!([noise, 1.5, {"a": format!("{noise}{secret}{noise}")}]).to_string();
        let masked: Value = serde_json::from_str(&scrubber(&secret).json(&json, true)).unwrap();
        let echo = masked[2]["a"].as_str().unwrap();
        prop_assert!(echo.contains(REDACTED) && !echo.contains(&secret));
        prop_assert_eq!((&masked[0], &masked[1]), (&json!(noise), &json!(1.5)));
    }
}
