//! The table of routes → an OpenAPI 3.1 document.

use axum::Json;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::Problem;
use super::call::{Access, Call};
use super::routes::{ALL, Part, Route};
use crate::intake::error::Result;

/// The parts of paths that are numbers.
const NUMBERS: [&str; 5] = ["report", "replay", "step", "token", "webhook"];

pub async fn document(_: Call) -> Result<Json<Value>> {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    let (mut schemas, mut paths) = (settings.into_generator(), json!({}));
    for route in ALL {
        paths[route.path()][route.method().to_lowercase()] = operation(route, &mut schemas);
    }
    Ok(Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "reenact", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })))
}

fn operation(route: &Route, schemas: &mut SchemaGenerator) -> Value {
    let content = |media: &str, schema: Value| json!({media: {"schema": schema}});
    let json = |schema: schemars::Schema| content("application/json", schema.to_value());
    let names = route.path().split('/');
    let names = names.filter_map(|it| it.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters = Vec::from_iter(names.map(|name| {
        let kind = ["string", "integer"][usize::from(NUMBERS.contains(&name))];
        json!({"name": name, "in": "path", "required": true, "schema": {"type": kind}})
    }));
    let is_page = matches!(route.parts.last(), Some(Part::GivesFile("text/html")));
    let mut operation = json!({
        "summary": route.summary,
        "description": audience(route.access),
        "tags": [if is_page { "pages" } else { "api" }],
        "responses": {
            "200": {"description": "Done"},
            "default": {"description": "Refused", "content": json(schemas.subschema_for::<Problem>())},
        },
    });
    for part in route.parts {
        let takes = |content| json!({"required": true, "content": content});
        match part {
            Part::Takes(describe) => operation["requestBody"] = takes(json(describe(schemas))),
            Part::TakesFile(media) => operation["requestBody"] = takes(content(media, json!({}))),
            Part::Gives(describe) => {
                operation["responses"]["200"]["content"] = json(describe(schemas))
            }
            Part::GivesFile(media) => {
                operation["responses"]["200"]["content"] = content(media, json!({}))
            }
            Part::Query(describe) => {
                let query = describe(schemas).to_value();
                for (name, schema) in query["properties"].as_object().into_iter().flatten() {
                    let required = query["required"].as_array();
                    let required = required.is_some_and(|all| all.contains(&json!(name)));
                    parameters.push(json!({"name": name, "in": "query", "required": required, "schema": schema}));
                }
            }
        }
    }
    operation["parameters"] = parameters.into();
    if route.access == Access::Anyone {
        operation["security"] = json!([]);
    }
    operation
}

fn audience(access: Access) -> &'static str {
    match access {
        Access::Anyone => "For anyone.",
        Access::Team => "For a member of any project.",
        Access::Uploader => {
            "For the project's upload key, or a token of any role from `reporter` on."
        }
        Access::Owner => "For the report's receipt, or a member of its project.",
        Access::Member => "For a member of the project.",
        Access::Admin => "For an admin of the project.",
        Access::Operator => "For an admin of the whole server.",
        Access::Monitor => "For a `metrics` token, or an admin of the whole server.",
    }
}
