//! A tool's entry in the table, and its handler: one call for each argument.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;
use toolmill_runtime::catalogue::{Definition, Effect, Slot, WireBody};
use toolmill_runtime::request::{BodyFormat, Encoding, Escape, Layout, Location, Style};

use super::print;
use crate::model::ToolModel;
use crate::types::Family;
use crate::types::idents::ident;

/// Returns the `Operation` impl for `arguments`, whose fields are in the order of the tool's.
pub fn operation(tool: &ToolModel, arguments: &Family, definition_file: &str) -> String {
    let given = tool.arguments.iter().zip(arguments.fields()).map(|(argument, field)| {
        let field = &field.ident;
        (&argument.slot, quote!(&self.#field))
    });
    let fixed = tool.fixed.iter().map(|(argument, value)| (&argument.slot, fixed_value(value)));
    let (in_body, parameters): (Vec<_>, Vec<_>) =
        given.chain(fixed).partition(|(slot, _)| slot.location.is_in_body());
    let parameters = parameters.iter().map(|(slot, value)| call(slot, value));
    let body = tool.body.as_ref().map(|body| self::body(body, &in_body));
    let sent_body = body.is_some().then(|| quote!(.body(body)));

    let definition = &tool.definition;
    let Definition { name, toolsets, .. } = definition;
    let ty = &arguments.own.name;
    let method = &definition.request.method;
    let template = &tool.template;
    let effect = match definition.effect {
        Effect::Read => quote!(Read),
        Effect::Write => quote!(Write),
        Effect::Destroy => quote!(Destroy),
    };
    let pinned = definition.pinned.then(|| quote!(pinned: true,));
    let entry = print::item(quote! {
        const TOOL: Tool = Tool {
            name: #name,
            effect: Effect::#effect,
            toolsets: &[#(#toolsets),*],
            #pinned
            definition: include_str!(#definition_file),
            ..Tool::of::<Self>()
        };
    });
    let handler = print::item(quote! {
        fn request(&self) -> Request {
            #body
            Request::new(#method, #template) #(#parameters)* #sent_body
        }
    });
    print::block(&format!("impl Operation for {ty}"), &format!("{entry}\n{handler}"))
}

fn body(body: &WireBody, values: &[(&Slot, TokenStream)]) -> TokenStream {
    let format = match body.format {
        BodyFormat::Json => quote!(json),
        BodyFormat::JsonLines => quote!(json_lines),
        BodyFormat::Form => quote!(form),
        BodyFormat::Multipart => quote!(multipart),
        BodyFormat::Text => quote!(text),
        BodyFormat::Binary => quote!(binary),
        BodyFormat::Xml => quote!(xml),
    };
    let layout = body.xml.is_some().then(|| quote!(, Self::TOOL.definition));
    let media_type = &body.media_type;
    let required = body.always_sent.then(|| quote!(.required()));
    let values = values.iter().map(|(slot, value)| call(slot, value));
    let encodings = body.encodings.iter().map(|(field, encoding)| match encoding {
        Encoding::Styled(styled) => {
            let style = style(*styled);
            quote!(.style(#field, #style))
        }
        Encoding::Part(media_type) => quote!(.part(#field, #media_type)),
        Encoding::File(media_types) => quote!(.file(#field, #media_types)),
    });
    quote!(let body = Body::#format(#media_type #layout) #required #(#encodings)* #(#values)*;)
}

fn call(slot: &Slot, value: &TokenStream) -> TokenStream {
    let name = &slot.name;
    let method = match slot.location {
        Location::Path => "path",
        Location::Query => "query",
        Location::QueryString => "query_string",
        Location::Header => "header",
        Location::Cookie => "cookie",
        Location::Field => "field",
        Location::Filename | Location::Filenames => "filename",
        Location::Body => return quote!(.content(#value)),
    };
    match slot.style.map(style) {
        Some(style) => {
            let method = format_ident!("{method}_as");
            quote!(.#method(#name, #value, #style))
        }
        None => {
            let method = ident(method);
            quote!(.#method(#name, #value))
        }
    }
}

fn style(style: Style) -> TokenStream {
    let layout = match style.layout {
        Layout::Simple => quote!(SIMPLE),
        Layout::Form => quote!(FORM),
        Layout::Label => quote!(LABEL),
        Layout::Matrix => quote!(MATRIX),
        Layout::Spaces => quote!(SPACES),
        Layout::Tabs => quote!(TABS),
        Layout::Pipes => quote!(PIPES),
        Layout::Brackets => quote!(BRACKETS),
        Layout::Json => quote!(JSON),
    };
    let exploded = style.exploded.then(|| quote!(.exploded()));
    let escape = match style.escape {
        Escape::All => quote!(),
        Escape::AllowReserved => quote!(.allow_reserved()),
        Escape::MultiSegment => quote!(.multi_segment()),
        Escape::Verbatim => quote!(.verbatim()),
    };
    quote!(Style::#layout #exploded #escape)
}

fn fixed_value(value: &Value) -> TokenStream {
    let literal = json_literal(value);
    if value.is_string() || value.is_boolean() {
        quote!(&#literal)
    } else {
        quote!(&json!(#literal))
    }
}

fn json_literal(value: &Value) -> TokenStream {
    match value {
        Value::Null => quote!(null),
        Value::Bool(truth) => quote!(#truth),
        Value::String(text) => quote!(#text),
        Value::Number(number) => {
            let literal = match (number.as_i64(), number.as_f64()) {
                (Some(small), _) if i32::try_from(small).is_ok() => Literal::i64_unsuffixed(small),
                (Some(large), _) => Literal::i64_suffixed(large),
                (_, float) => Literal::f64_unsuffixed(float.unwrap_or_default()),
            };
            quote!(#literal)
        }
        Value::Array(items) => {
            let items = items.iter().map(json_literal);
            quote!([#(#items),*])
        }
        Value::Object(entries) => {
            let sorted = std::collections::BTreeMap::from_iter(entries);
            let (keys, values) = (sorted.keys(), sorted.values().copied().map(json_literal));
            quote!({#(#keys: #values),*})
        }
    }
}
