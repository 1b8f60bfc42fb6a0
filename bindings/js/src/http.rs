//! Sends a request with `fetch` and gives the host the `Response`. This is the only async code. The host reads the body
//! itself, so that a trap during decoding is caught by its own `try`.

use gloo_net::http::{Method, RequestBuilder};
use js_sys::{Function, Object, Promise, Reflect, Uint8Array};
use llmend::internals::backend::{Ending, HttpRequest};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{AbortSignal, RequestRedirect};

#[wasm_bindgen]
extern "C" {
    // gloo-net's own `send` drops the cause of a failure, such as ECONNREFUSED.
    #[wasm_bindgen(catch, js_name = fetch)]
    fn global_fetch(request: &web_sys::Request) -> Result<JsValue, JsValue>;
}

pub fn send(request: HttpRequest, signal: AbortSignal, own_fetch: Option<Function>) -> Promise {
    future_to_promise(async move {
        let response = match own_fetch {
            Some(fetch) => {
                let init = init(&request, &signal, Reflect::get(&fetch, &"takesBytes".into())?.is_truthy())?;
                fetch.call2(&JsValue::UNDEFINED, &request.url.as_str().into(), &init)?
            }
            None => global_fetch(&build(&request, &signal).map_err(|error| JsError::new(&error.to_string()))?.into())?,
        };
        drop(request);
        JsFuture::from(Promise::resolve(&response)).await
    })
}

/// Converts the name that `js/client/round-trip.ts` gives to a round trip's ending.
pub fn ending(word: &str, code: Option<String>) -> Ending {
    match word {
        "complete" => Ending::Complete,
        "timedOut" => Ending::TimedOut,
        _ => Ending::Failed(code),
    }
}

fn method(request: &HttpRequest) -> Method {
    if request.body.is_some() { Method::POST } else { Method::GET }
}

/// A redirect is not followed, since `x-api-key` would go with it to any origin.
fn build(request: &HttpRequest, signal: &AbortSignal) -> Result<gloo_net::http::Request, gloo_net::Error> {
    let builder = RequestBuilder::new(&request.url).method(method(request)).redirect(RequestRedirect::Manual);
    let builder = request.headers.iter().fold(builder, |builder, (name, value)| builder.header(name, value));
    match &request.body {
        // Send bytes, since a string would be decoded only to be encoded again.
        Some(body) => builder.abort_signal(Some(signal)).body(Uint8Array::from(body.as_bytes())),
        None => builder.abort_signal(Some(signal)).build(),
    }
}

/// Builds a plain init object, because a library's `fetch`, such as undici's, does not accept the runtime's `Request`.
fn init(request: &HttpRequest, signal: &AbortSignal, takes_bytes: bool) -> Result<JsValue, JsValue> {
    let body = |text: &str| if takes_bytes { Uint8Array::from(text.as_bytes()).into() } else { JsValue::from(text) };
    let (init, headers) = (Object::new(), Object::new());
    for (name, value) in &request.headers {
        Reflect::set(&headers, &name.into(), &value.into())?;
    }
    let members: [(&str, JsValue); 5] = [
        ("method", method(request).as_str().into()),
        ("headers", headers.into()),
        ("body", request.body.as_deref().map(body).into()),
        ("redirect", "manual".into()),
        ("signal", signal.into()),
    ];
    for (name, value) in members {
        Reflect::set(&init, &name.into(), &value)?;
    }
    Ok(init.into())
}
