//! The results, as the lines of a Markdown table.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Figure {
    Seconds(f64),
    Bytes(f64),
}

/// What a figure should be, beside the one that it is compared with.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The other figure is this many times ours, or more.
    Ahead(f64),
    /// Ours is this many times the other, or less.
    Within(f64),
    /// That, or ours is below this figure.
    WithinOrBelow(f64, Figure),
}

pub fn heading() {
    println!("| Measure | Toolmill | Against | Ratio | Goal |\n|---|---|---|---|---|");
}

pub fn plain(measure: &str, ours: Figure) {
    several(measure, &[ours]);
}

pub fn several(measure: &str, ours: &[Figure]) {
    let ours: Vec<String> = ours.iter().map(Figure::to_string).collect();
    println!("| {measure} | {} | | | |", ours.join(", "));
}

pub fn below(measure: &str, ours: Figure, limit: Figure) {
    let verdict = verdict(ours.value() < limit.value());
    println!("| {measure} | {ours} | | | under {limit}: {verdict} |");
}

/// Without a goal, the ratio is ours to the other.
pub fn compared(measure: &str, ours: Figure, (name, other): (&str, Figure), goal: Option<Goal>) {
    let share = ours.value() / other.value();
    let (ratio, goal) = match goal {
        Some(Goal::Ahead(lead)) => (
            format!("{:.1}x less", 1.0 / share),
            format!("{lead}x less: {} ", verdict(share * lead <= 1.0)),
        ),
        Some(Goal::Within(most)) => {
            (format!("{share:.2}x"), format!("at most {most}x: {} ", verdict(share <= most)))
        }
        Some(Goal::WithinOrBelow(most, limit)) => {
            let verdict = verdict(share <= most || ours.value() < limit.value());
            (format!("{share:.2}x"), format!("at most {most}x, or under {limit}: {verdict} "))
        }
        None => (format!("{share:.2}x"), String::new()),
    };
    println!("| {measure} | {ours} | {other}, {name} | {ratio} | {goal}|");
}

/// How far ahead of `other` any server on our libraries could be.
pub fn floor(measure: &str, floor: Figure, (name, other): (&str, Figure)) {
    let lead = other.value() / floor.value();
    println!("| {measure} | {floor} | {other}, {name} | {lead:.1}x less | |");
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

impl Figure {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::Bytes(value)) = self;
        value
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (amount, unit) = match *self {
            Self::Bytes(bytes) => (bytes / f64::from(1 << 20), "MB"),
            Self::Seconds(seconds @ ..0.001) => (seconds * 1e6, "µs"),
            Self::Seconds(seconds @ ..1.0) => (seconds * 1e3, "ms"),
            Self::Seconds(seconds) => (seconds, "s"),
        };
        let decimals = usize::from(amount < 100.0 && amount.fract() != 0.0);
        write!(f, "{amount:.decimals$} {unit}")
    }
}
