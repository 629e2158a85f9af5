//! A tool's entry in the table, and its handler: one call for each argument.

use heck::ToSnakeCase;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;

use super::idents::{Owner, ident};
use super::print;
use super::types::Field;
use crate::model::{Body, Encoding, Location, Slot, Style, Tool};

/// `fields` are those of the args struct, in the order of the tool's arguments.
pub fn operation(tool: &Tool, owner: &Owner, fields: &[Field], definition_file: &str) -> String {
    let given = tool.arguments.iter().zip(fields).map(|(argument, field)| {
        let field = &field.ident;
        (&argument.slot, quote!(&self.#field))
    });
    let fixed = tool.fixed.iter().map(|(argument, value)| (&argument.slot, fixed_value(value)));
    let (in_body, parameters): (Vec<_>, Vec<_>) =
        given.chain(fixed).partition(|(slot, _)| slot.location >= Location::Field);
    let parameters = parameters.iter().map(|(slot, value)| call(slot, value));
    let body = tool.body.as_ref().map(|body| self::body(body, &in_body));
    let sent_body = body.is_some().then(|| quote!(.body(body)));

    let definition = &tool.definition;
    let (ty, name, toolsets) = (&owner.ty, &definition.name, &definition.toolsets);
    let (method, template) = (&definition.request.method, &tool.template);
    let effect = ident(&format!("{:?}", definition.effect));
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

fn body(body: &Body, values: &[(&Slot, TokenStream)]) -> TokenStream {
    let (format, media_type) =
        (ident(&format!("{:?}", body.format).to_snake_case()), &body.media_type);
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
    quote!(let body = Body::#format(#media_type) #required #(#encodings)* #(#values)*;)
}

fn call(slot: &Slot, value: &TokenStream) -> TokenStream {
    let (name, method) = (&slot.name, format!("{:?}", slot.location).to_snake_case());
    match (slot.location, slot.style.map(style)) {
        (Location::Body, _) => quote!(.content(#value)),
        (_, Some(style)) => {
            let method = format_ident!("{method}_as");
            quote!(.#method(#name, #value, #style))
        }
        (_, None) => {
            let method = ident(&method);
            quote!(.#method(#name, #value))
        }
    }
}

fn style(style: Style) -> TokenStream {
    let words = style.words();
    let (layout, modifiers) =
        (ident(&words[0].to_uppercase()), words[1..].iter().map(|word| ident(word)));
    quote!(Style::#layout #(.#modifiers())*)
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
