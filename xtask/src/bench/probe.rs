//! A program for what the benchmark can't reach from outside a process. The benchmark builds it in
//! release mode, as an example of the toolbox's crate.
//!
//! - `probe parse FILE` reads JSON into a `Value`.
//! - `probe tool FILE COUNT` calls a tool whose API is in this process, and replies with the file.
//! - `probe typed FILE COUNT` does so through the typed client.

use std::convert::Infallible;
use std::error::Error;
use std::{env, fs, future, hint, mem};

use bytes::Bytes;
use generated_server::jobs::GetJob;
use generated_server::runtime::upstream::{Caller, Upstream};
use http_body_util::Full;
use serde_json::{Map, Value};

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments[..] {
        [_, file] => {
            // The time to free it would flatter whatever is compared with this.
            mem::forget(hint::black_box(serde_json::from_slice::<Value>(&fs::read(file)?)?));
            Ok(())
        }
        [way, file, count] => {
            let calls = call(way == "typed", fs::read(file)?.into(), count.parse()?);
            tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(calls)
        }
        _ => Err("say `parse FILE`, `tool FILE COUNT` or `typed FILE COUNT`".into()),
    }
}

async fn call(is_typed: bool, reply: Bytes, count: u32) -> Outcome {
    let api = tower::service_fn(move |_| {
        let mut response = http::Response::new(Full::new(reply.clone()));
        let json = http::HeaderValue::from_static("application/json");
        response.headers_mut().insert(http::header::CONTENT_TYPE, json);
        future::ready(Ok::<_, Infallible>(response))
    });
    let server = generated_server::server().upstream(Upstream::in_process(api)).build()?;
    let (client, caller) = (server.client(), Caller::default());
    for id in 1..=count {
        if is_typed {
            hint::black_box(client.call::<Value>(&GetJob::new(id)).await?);
        } else {
            let arguments = Map::from_iter([("id".to_owned(), id.into())]);
            let result = server.call_tool("get_job", arguments, &caller).await;
            assert_ne!(result.is_error, Some(true), "{result:?}");
        }
    }
    Ok(())
}
