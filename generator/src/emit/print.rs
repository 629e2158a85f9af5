//! Tokens to text. prettyplease alone formats, one item at a time, so that items stand apart.

use proc_macro2::TokenStream;

pub fn item(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the emitter should write valid Rust"))
}

/// `inside`, indented, between `opening {` and `}`.
pub fn block(opening: &str, inside: &str) -> String {
    format!("{opening} {{\n{}}}\n", textwrap::indent(inside, "    "))
}
