//! The OpenAPI document: `openapi.json` and `schemas.json`, with what all operations share filled in.

use axum::Json;
use axum::extract::State;
use serde_json::{Map, Value, json};

use super::{ROOT, routes};
use crate::http::Web;

/// Any request may meet these, before its handler does.
const SHARED_PROBLEMS: [(&str, &str); 6] = [
    ("400", "A parameter is missing, unknown or malformed, or the body is cut short."),
    ("401", "The token is missing, revoked or wrong."),
    ("403", "The role is too low, or the host name or origin is not allowed."),
    ("409", "It cannot be done as things stand."),
    ("429", "Too many requests. Retry-After says when to go on."),
    ("503", "The server is busy, or cannot check the token just now. Nothing was done."),
];

pub async fn serve(State(web): State<std::sync::Arc<Web>>) -> Json<Value> {
    Json(document(&web.prefix))
}

fn written(json: &str) -> Value {
    serde_json::from_str(json).expect("a test reads the document")
}

fn document(prefix: &str) -> Value {
    let mut document = written(include_str!("openapi.json"));
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    document["components"]["schemas"] = written(include_str!("schemas.json"));
    let mut paths = Map::new();
    for route in routes() {
        let method = route.method.as_str().to_lowercase();
        let mut operation = document["paths"][route.path][&method].take();
        operation["x-role"] = json!(route.role);
        for (status, description) in SHARED_PROBLEMS {
            if operation["responses"][status].is_null() {
                operation["responses"][status] = json!({"description": description});
            }
        }
        let responses = operation["responses"].as_object_mut().into_iter().flatten();
        for (_, response) in responses.filter(|(status, _)| status.starts_with(['4', '5'])) {
            response["content"] =
                json!({"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
        }
        paths.entry(format!("{prefix}{ROOT}{}", route.path)).or_insert(Value::Null)[&method] = operation;
    }
    document["paths"] = paths.into();
    document
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_document_describes_every_route_and_no_other() {
        let written = written(include_str!("openapi.json"));
        let paths = written["paths"].as_object().unwrap().iter();
        let described: BTreeSet<String> = paths
            .flat_map(|(path, item)| item.as_object().unwrap().keys().map(move |method| format!("{method} {path}")))
            .collect();
        let served =
            routes().into_iter().map(|route| format!("{} {}", route.method.as_str().to_lowercase(), route.path));
        assert_eq!(described, served.collect());
    }

    #[test]
    fn every_reference_resolves() {
        let document = document("");
        for after in document.to_string().split(r##""$ref":"#"##).skip(1) {
            let pointer = after.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
